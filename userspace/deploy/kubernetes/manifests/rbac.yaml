# SPDX-License-Identifier: MIT
apiVersion: v1
kind: ServiceAccount
metadata:
  name: snowflaked
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: snowflaked
rules:
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [get, list, create, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: snowflaked
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: snowflaked
subjects:
  - kind: ServiceAccount
    name: snowflaked

# SPDX-License-Identifier: MIT
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: snowflake
resources:
  - quota.yaml
  - rbac.yaml
  - daemonset.yaml
images:
  # Where you pushed the image. ".invalid" can never be somebody else's.
  - name: snowflake
    newName: registry.invalid/snowflake
    newTag: "1"

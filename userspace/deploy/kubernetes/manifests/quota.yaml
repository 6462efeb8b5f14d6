# SPDX-License-Identifier: MIT
#
# Some clusters, such as GKE's, allow the DaemonSet's priority class only in a namespace
# that has a quota for it. The number is meant never to be reached.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: snowflake
spec:
  hard:
    pods: 1M
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical]}

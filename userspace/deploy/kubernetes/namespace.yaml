# SPDX-License-Identifier: MIT
#
# The namespace holds the records. It is kept out of manifests/, so that
# "kubectl delete -k" cannot take them with it.
apiVersion: v1
kind: Namespace
metadata:
  name: snowflake
  labels:
    pod-security.kubernetes.io/enforce: privileged

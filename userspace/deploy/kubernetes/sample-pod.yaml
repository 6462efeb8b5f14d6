# SPDX-License-Identifier: MIT
#
# Prints one id. It meets the "restricted" Pod Security Standard.
apiVersion: v1
kind: Pod
metadata:
  name: snowflake-sample
spec:
  restartPolicy: Never
  automountServiceAccountToken: false
  containers:
    - name: sample
      image: busybox:1.37
      command: [cat, /dev/snowflake]
      resources:
        limits:
          snowflake.local/device: 1
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        allowPrivilegeEscalation: false
        capabilities: {drop: [ALL]}
        seccompProfile: {type: RuntimeDefault}

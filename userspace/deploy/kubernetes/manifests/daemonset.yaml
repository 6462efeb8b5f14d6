# SPDX-License-Identifier: MIT
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: snowflake
  labels:
    app.kubernetes.io/name: snowflake
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: snowflake
  # A node has room for one snowflaked, so the old pod goes first. Its grant runs on.
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      maxSurge: 0
      maxUnavailable: 10%
  # Long enough for a failed renewal to show, and stop the update.
  minReadySeconds: 30
  template:
    metadata:
      labels:
        app.kubernetes.io/name: snowflake
      annotations:
        kubectl.kubernetes.io/default-container: snowflaked
    spec:
      serviceAccountName: snowflaked
      priorityClassName: system-node-critical
      # Records then carry the node's name, and renewals need no pod network.
      hostNetwork: true
      nodeSelector:
        kubernetes.io/os: linux
      tolerations:
        - operator: Exists
      initContainers:
        - name: load-module
          image: snowflake
          command: [snowflake-load-module]
          args: [managed=1, minor=243]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          volumeMounts:
            - {name: modules, mountPath: /lib/modules, readOnly: true}
            - {name: module-options, mountPath: /etc/modprobe.d, readOnly: true}
            - {name: run, mountPath: /run/snowflaked, readOnly: true}
      containers:
        - name: snowflaked
          image: snowflake
          command: [snowflaked, --kubernetes]
          args: [--pool=16-511]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          resources:
            requests: {cpu: 5m, memory: 32Mi}
          # Ids flow and renewals succeed. "Degraded" alone would be too strict: a
          # node whose id clock leads is no reason to hold up an update.
          readinessProbe:
            exec:
              command:
                - sh
                - -c
                - snowflake status --check || [ $? = 1 -a ! -e /run/snowflaked/warning ]
            periodSeconds: 10
            timeoutSeconds: 8
            failureThreshold: 1
          # A daemon that neither renews nor complains has hung. A restart costs no ids.
          livenessProbe:
            exec:
              command:
                - sh
                - -c
                - find /run/snowflaked -type f -mmin -2 | grep -q .
            periodSeconds: 15
            timeoutSeconds: 8
          volumeMounts:
            - {name: run, mountPath: /run/snowflaked}
            - {name: state, mountPath: /var/lib/snowflake}
        - name: device-plugin
          image: snowflake
          command: [snowflake-device-plugin]
          terminationMessagePolicy: FallbackToLogsOnError
          securityContext:
            privileged: true
            readOnlyRootFilesystem: true
          resources:
            requests: {cpu: 5m, memory: 32Mi}
          # The plugin removes its socket while the kubelet will not have it.
          readinessProbe:
            exec:
              command: [test, -S, /var/lib/kubelet/device-plugins/snowflake.sock]
            periodSeconds: 10
            timeoutSeconds: 8
          volumeMounts:
            - {name: device-plugins, mountPath: /var/lib/kubelet/device-plugins}
      volumes:
        - name: modules
          hostPath: {path: /lib/modules, type: Directory}
        - name: module-options
          hostPath: {path: /etc/modprobe.d, type: DirectoryOrCreate}
        - name: run
          hostPath: {path: /run/snowflaked, type: DirectoryOrCreate}
        - name: state
          hostPath: {path: /var/lib/snowflake, type: DirectoryOrCreate}
        - name: device-plugins
          hostPath: {path: /var/lib/kubelet/device-plugins, type: Directory}

# SPDX-License-Identifier: MIT
#
# snowflake-serve for pods whose nodes cannot have the module. It runs on nodes that
# have the DaemonSet, from the same image, and needs a Secret of tokens:
#
#   kubectl -n snowflake create secret generic snowflake-serve --from-file=tokens
apiVersion: apps/v1
kind: Deployment
metadata:
  name: snowflake-serve
  namespace: snowflake
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: snowflake-serve}
  template:
    metadata:
      labels: {app.kubernetes.io/name: snowflake-serve}
    spec:
      automountServiceAccountToken: false
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: snowflake-serve}
      containers:
        - name: serve
          # Put here the name under which you pushed the image.
          image: registry.invalid/snowflake:1
          imagePullPolicy: IfNotPresent
          command: [snowflake-serve, --listen, ":7569", --token-file, /secret/tokens]
          ports:
            - {name: http, containerPort: 7569}
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
          resources:
            requests: {cpu: 50m, memory: 32Mi}
            limits:
              snowflake.local/device: 1
          volumeMounts:
            - {name: secret, mountPath: /secret, readOnly: true}
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
      volumes:
        - name: secret
          secret: {secretName: snowflake-serve}
---
apiVersion: v1
kind: Service
metadata:
  name: snowflake-serve
  namespace: snowflake
spec:
  selector: {app.kubernetes.io/name: snowflake-serve}
  ports:
    - {name: http, port: 7569, targetPort: http}

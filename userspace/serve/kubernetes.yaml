# SPDX-License-Identifier: MIT
#
# snowflake-serve for pods whose nodes cannot have the module. It runs on nodes that
# have the DaemonSet, from the same image, and needs a Secret. Make its files as in
# the guide, with DNS:snowflake-serve.snowflake.svc as the certificate's name:
#
#   kubectl -n snowflake create secret generic snowflake-serve \
#     --from-file=tokens --from-file=ids.crt --from-file=ids.key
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
          command:
            - snowflake-serve
            # The pod's own address, be it IPv4 or IPv6.
            - --listen=[$(POD_IP)]:7569
            - --token-file=/secret/tokens
            - --tls-cert=/secret/ids.crt
            - --tls-key=/secret/ids.key
          env:
            - name: POD_IP
              valueFrom: {fieldRef: {fieldPath: status.podIP}}
          # New connections still arrive until every node has seen that the pod is leaving.
          lifecycle:
            preStop:
              exec: {command: [sleep, "5"]}
          ports:
            - {name: https, containerPort: 7569}
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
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
    - {name: https, port: 7569, targetPort: https}

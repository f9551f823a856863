apiVersion: apps/v1
kind: Deployment
metadata: {name: any}
spec:
  template:
    metadata:
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "8000"}
    spec:
      terminationGracePeriodSeconds: 40
      containers:
        - name: anp
          ports: [{name: http, containerPort: 8000}]
          envFrom:
            - configMapRef: {name: anp-settings}
            - secretRef: {name: anp-s3, optional: true}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 2, failureThreshold: 60}
          # Liveness ignores the database and the broker: a restart would not bring them back.
          livenessProbe: {httpGet: {path: /healthz, port: http}, timeoutSeconds: 5, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, timeoutSeconds: 5}

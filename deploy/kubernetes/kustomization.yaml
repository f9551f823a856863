# See docs/deployment.md for the servers and the secrets that this expects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: anp
resources: [services.yaml, migrate.yaml, network.yaml, scaling.yaml]
labels:
  - pairs: {app.kubernetes.io/part-of: anp-ingest}
    includeTemplates: true

images:
  - {name: anp-ingest, newTag: 0.1.0} # Add `newName`: where you pushed the image.

configMapGenerator:
  - name: anp-settings # Any ANP_*, AWS_* or OTEL_* setting that is no secret goes here too.
    literals:
      - DATABASE_ADDRESS=postgres.stores.svc.cluster.local:5432
      - BROKER_ADDRESS=rabbitmq.stores.svc.cluster.local:5672/
      - ANP_BLOB_URL=s3://anp-blobs

patches:
  - {path: every-pod.yaml, target: {kind: Deployment|Job}}
  - {path: every-service.yaml, target: {kind: Deployment}}
  # The S3 client obeys HTTPS_PROXY too, so only the pods that may reach a proxy are told of it.
  - target: {kind: Deployment, name: discovery|fetcher|geocoder|api}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {secretRef: {name: anp-proxy, optional: true}}
  - target: {kind: Deployment, name: api}
    patch: |
      - op: add
        path: /spec/template/spec/containers/0/envFrom/-
        value: {secretRef: {name: anp-api, optional: true}}

replacements:
  - source: {kind: ConfigMap, name: anp-settings, fieldPath: data.BROKER_ADDRESS}
    targets:
      - select: {kind: ScaledObject}
        fieldPaths: [spec.triggers.0.metadata.host]
        options: {delimiter: "//", index: 1}

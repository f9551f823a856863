# Every pod reaches DNS, and the namespaces labelled anp-ingest/stores: the database, the broker, S3 and the
# trace collector. Only Prometheus's namespace reaches the pods.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: stores}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/part-of: anp-ingest}}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {anp-ingest/monitoring: "true"}}}]
      ports: [{port: 8000}]
  egress:
    - to: [{namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}}]
      ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - to: [{namespaceSelector: {matchLabels: {anp-ingest/stores: "true"}}}]
---
# The sources, and the servers that take the API's notifications. A proxy or a mail server may use any port.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: outbound}
spec:
  podSelector:
    matchExpressions: [{key: app.kubernetes.io/name, operator: In, values: [discovery, fetcher, geocoder, api]}]
  policyTypes: [Egress]
  egress:
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - namespaceSelector: {matchLabels: {anp-ingest/outbound: "true"}}
      ports: [{protocol: TCP}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: clients}
spec:
  podSelector: {matchLabels: {app.kubernetes.io/name: api}}
  policyTypes: [Ingress]
  ingress:
    - from: [{namespaceSelector: {matchLabels: {anp-ingest/clients: "true"}}}]
      ports: [{port: 8000}]
    - from: [{namespaceSelector: {matchLabels: {anp-ingest/public: "true"}}}]
      ports: [{port: 8001}]

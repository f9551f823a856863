apiVersion: 1
providers:
  - name: anp-ingest
    type: file
    options: {path: /etc/grafana/dashboards}

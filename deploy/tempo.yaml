server:
  http_listen_port: 3200
distributor:
  receivers:
    otlp:
      protocols:
        http: {endpoint: "0.0.0.0:4318"}
compactor:
  compaction:
    block_retention: 720h
query_frontend:
  search:
    max_duration: 744h # The dataset dashboard looks back 30 days.
storage:
  trace:
    backend: local
    wal: {path: /var/tempo/wal}
    local: {path: /var/tempo/blocks}
usage_report:
  reporting_enabled: false

apiVersion: 1
datasources:
  - {name: Prometheus, uid: prometheus, type: prometheus, access: proxy, url: "http://prometheus:9090", isDefault: true}
  - {name: Tempo, uid: tempo, type: tempo, access: proxy, url: "http://tempo:3200"}
  - name: PostgreSQL
    uid: postgres
    type: grafana-postgresql-datasource
    url: postgres:5432
    user: anp_operator_login
    jsonData: {database: anp, sslmode: disable, postgresVersion: 1500}
    secureJsonData: {password: $ANP_PASSWORD_OPERATOR}

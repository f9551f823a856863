# Run deploy/make-secrets once, then `docker compose up --detach --wait`. See docs/deployment.md.
name: anp

# Only `migrate` builds this image: several builds of one tag at once fail on the containerd image store.
x-program: &program
  image: anp-ingest
  pull_policy: never
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [stores]
  env_file: [&settings {path: settings.env, required: false}]
  # /tmp is a volume because a tmpfs would count a large download as memory.
  volumes: ["blobs:/var/lib/anp/blobs", /tmp]

x-environment: &environment
  ANP_BLOB_URL: file:///var/lib/anp/blobs
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}

x-service: &service
  <<: *program
  restart: unless-stopped
  mem_limit: 256m
  stop_grace_period: 40s
  depends_on:
    migrate: {condition: service_completed_successfully}
  healthcheck:
    test:
      - CMD
      - python
      - -ISc
      - |
        import http.client, os, sys
        probe = http.client.HTTPConnection("127.0.0.1", int(os.environ["ANP_HTTP_PORT"]), timeout=4)
        probe.request("GET", "/readyz")
        sys.exit(probe.getresponse().status != 200)
    interval: 10s
    timeout: 5s
    start_period: 60s

services:
  postgres:
    image: anp-postgres
    build: deploy/postgres
    pull_policy: never
    restart: unless-stopped
    command: >-
      postgres --max_connections=200 --shared_buffers=256MB --work_mem=32MB --maintenance_work_mem=128MB
      --max_wal_size=2GB --log_error_verbosity=terse
    environment:
      POSTGRES_DB: anp
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run deploy/make-secrets first}
      POSTGRES_INITDB_ARGS: --locale-provider=builtin --builtin-locale=C.UTF-8
    shm_size: 512m
    stop_grace_period: 60s
    networks: [stores, outside]
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      # Over TCP, since the server that runs the first set-up listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 5s
      start_period: 60s

  rabbitmq:
    image: rabbitmq:4.2-management
    hostname: rabbitmq # Its data is filed under this name.
    restart: unless-stopped
    environment:
      RABBITMQ_DEFAULT_USER: admin
      RABBITMQ_DEFAULT_PASS: ${RABBITMQ_PASSWORD:?run deploy/make-secrets first}
    networks: [stores]
    volumes: ["rabbitmq:/var/lib/rabbitmq"]
    configs: [{source: rabbitmq, target: /etc/rabbitmq/conf.d/30-anp.conf}]
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/5672 && : </dev/tcp/127.0.0.1/15672"]
      interval: 5s
      start_period: 60s

  # The only container with the admin accounts. It also runs `backup` and `restore`.
  migrate:
    <<: *program
    build: .
    command: [migrate]
    depends_on:
      postgres: {condition: service_healthy}
      rabbitmq: {condition: service_healthy}
    environment:
      <<: *environment
      ANP_ADMIN_DATABASE_URL: postgresql://postgres:${POSTGRES_PASSWORD}@postgres:5432/anp
      ANP_ADMIN_BROKER_URL: amqp://admin:${RABBITMQ_PASSWORD}@rabbitmq:5672/
      ANP_ADMIN_BROKER_API_URL: http://rabbitmq:15672
      ANP_PASSWORD_DISCOVERY: ${ANP_PASSWORD_DISCOVERY:?run deploy/make-secrets first}
      ANP_PASSWORD_FETCHER: ${ANP_PASSWORD_FETCHER:?run deploy/make-secrets first}
      ANP_PASSWORD_PARSER: ${ANP_PASSWORD_PARSER:?run deploy/make-secrets first}
      ANP_PASSWORD_RESOLVER: ${ANP_PASSWORD_RESOLVER:?run deploy/make-secrets first}
      ANP_PASSWORD_PUBLISHER: ${ANP_PASSWORD_PUBLISHER:?run deploy/make-secrets first}
      ANP_PASSWORD_GEOCODER: ${ANP_PASSWORD_GEOCODER:?run deploy/make-secrets first}
      ANP_PASSWORD_API: ${ANP_PASSWORD_API:?run deploy/make-secrets first}
      ANP_PASSWORD_OPERATOR: ${ANP_PASSWORD_OPERATOR:?run deploy/make-secrets first}
      ANP_PASSWORD_READER: ${ANP_PASSWORD_READER:?run deploy/make-secrets first}

  discovery:
    <<: *service
    command: [run, discovery]
    networks: [stores, outside]
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_discovery_login:${ANP_PASSWORD_DISCOVERY}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_discovery:${ANP_PASSWORD_DISCOVERY}@rabbitmq:5672/

  fetcher:
    <<: *service
    command: [run, fetcher]
    networks: [stores, outside]
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_fetcher_login:${ANP_PASSWORD_FETCHER}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_fetcher:${ANP_PASSWORD_FETCHER}@rabbitmq:5672/

  parser:
    <<: *service
    command: [run, parser]
    mem_limit: 1280m # 256 MiB, and the 1 GiB at which its worker is capped.
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_parser_login:${ANP_PASSWORD_PARSER}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_parser:${ANP_PASSWORD_PARSER}@rabbitmq:5672/

  resolver:
    <<: *service
    command: [run, resolver]
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_resolver_login:${ANP_PASSWORD_RESOLVER}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_resolver:${ANP_PASSWORD_RESOLVER}@rabbitmq:5672/

  publisher:
    <<: *service
    command: [run, publisher]
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_publisher_login:${ANP_PASSWORD_PUBLISHER}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_publisher:${ANP_PASSWORD_PUBLISHER}@rabbitmq:5672/

  geocoder:
    <<: *service
    command: [run, geocoder]
    networks: [stores, outside]
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_geocoder_login:${ANP_PASSWORD_GEOCODER}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_geocoder:${ANP_PASSWORD_GEOCODER}@rabbitmq:5672/

  api:
    <<: *service
    command: [run, api]
    networks: [stores, outside, public]
    env_file: [*settings, {path: api.env, required: false}]
    ports: ["127.0.0.1:${API_PORT:-8000}:8000", "127.0.0.1:${API_PUBLIC_PORT:-8001}:8001"]
    environment:
      <<: *environment
      ANP_API_PUBLIC_PORT: "8001"
      ANP_DATABASE_URL: postgresql://anp_api_login:${ANP_PASSWORD_API}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_api:${ANP_PASSWORD_API}@rabbitmq:5672/
      ANP_CONSOLE_PASSWORD: ${ANP_CONSOLE_PASSWORD:?run deploy/make-secrets first}

  # The only container that other machines reach: docker compose --profile public up --detach --wait
  proxy:
    image: nginx:1.30-alpine
    profiles: [public]
    restart: unless-stopped
    entrypoint: [nginx, -p, /tmp, -e, stderr, -g, "daemon off;"]
    depends_on:
      api: {condition: service_healthy}
    read_only: true
    cap_drop: [ALL]
    # The first process reads a key that another user owns, and starts the workers as `nginx`.
    cap_add: [CHOWN, DAC_OVERRIDE, KILL, SETGID, SETUID]
    security_opt: ["no-new-privileges:true"]
    networks: [public]
    # Docker may relay IPv6 from an address of its own, and all those clients would share one rate limit.
    ports: ["0.0.0.0:${HTTPS_PORT:-443}:8443"]
    # The cache's keys hold positions and search text, so they stay off the disk.
    tmpfs: ["/tmp:size=512m,mode=1777"]
    volumes:
      - ./deploy/proxy/nginx.conf:/etc/nginx/nginx.conf:ro
      - ${TLS_FOLDER:-./tls}:/etc/nginx/tls:ro

  # The operator's command line: docker compose run --rm anp status
  anp:
    <<: *program
    profiles: [tools]
    environment:
      <<: *environment
      ANP_DATABASE_URL: postgresql://anp_operator_login:${ANP_PASSWORD_OPERATOR}@postgres:5432/anp
      ANP_BROKER_URL: amqp://anp_operator:${ANP_PASSWORD_OPERATOR}@rabbitmq:5672/
      ANP_READER_URL: postgresql://anp_reader_login:${ANP_PASSWORD_READER}@127.0.0.1:${POSTGRES_PORT:-5432}/anp
      ANP_API_URL: http://127.0.0.1:${API_PORT:-8000}
      ANP_API_PUBLIC_URL: http://127.0.0.1:${API_PUBLIC_PORT:-8001}

  prometheus:
    image: prom/prometheus:v3.5.0
    profiles: [observability]
    restart: unless-stopped
    networks: [stores]
    volumes: ["./deploy/prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  tempo:
    image: grafana/tempo:2.8.2
    profiles: [observability]
    restart: unless-stopped
    command: [-config.file=/etc/tempo.yaml]
    networks: [stores]
    volumes: ["./deploy/tempo.yaml:/etc/tempo.yaml:ro", "tempo:/var/tempo"]

  grafana:
    image: grafana/grafana:12.1.0
    profiles: [observability]
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run deploy/make-secrets first}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      ANP_PASSWORD_OPERATOR: ${ANP_PASSWORD_OPERATOR}
    networks: [stores, outside]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/provisioning:/etc/grafana/provisioning:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

configs:
  rabbitmq:
    content: |
      disk_free_limit.absolute = 128MB

networks:
  stores: {internal: true}
  outside: {}
  public: {}

volumes:
  blobs: {}
  postgres: {}
  rabbitmq: {}
  prometheus: {}
  tempo: {}
  grafana: {}

# Every replica reports the same gauges, so each rule takes their maximum. docs/runbook.md says what to do.
groups:
  - name: anp-ingest
    rules:
      - alert: AnpDataStale
        expr: max(anp_newest_week_age_seconds) > 15 * 86400
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The newest published survey week ended over 15 days ago. See `anp status`.

      - alert: AnpImportHeld
        expr: max(anp_held_imports) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: An import waits for a person. See `anp review list`.

      - alert: AnpDeadLetters
        expr: max by (service) (anp_dead_letters) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.service }} gave up on a message. See `anp dlq list`.

      - alert: AnpServiceDown
        # A service with no replica has no series, so each is named.
        expr: |
          label_replace(absent(anp_ready{service="discovery"} == 1), "service", "discovery", "", "")
          or label_replace(absent(anp_ready{service="fetcher"} == 1), "service", "fetcher", "", "")
          or label_replace(absent(anp_ready{service="parser"} == 1), "service", "parser", "", "")
          or label_replace(absent(anp_ready{service="resolver"} == 1), "service", "resolver", "", "")
          or label_replace(absent(anp_ready{service="publisher"} == 1), "service", "publisher", "", "")
          or label_replace(absent(anp_ready{service="geocoder"} == 1), "service", "geocoder", "", "")
          or label_replace(absent(anp_ready{service="api"} == 1), "service", "api", "", "")
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: No replica of the {{ $labels.service }} is ready. See `anp status`.

      - alert: AnpOutboxStalled
        expr: max by (service) (anp_outbox_lag_seconds) > 120
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.service }} cannot hand its messages to the broker.

      - alert: AnpDiskLow
        expr: max(anp_disk_low) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: A disk is nearly full, so imports wait. See `anp status`.

      - alert: AnpBrokerBlocked
        expr: max(anp_broker_blocked) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The broker takes no messages, as when it lacks disk or memory.

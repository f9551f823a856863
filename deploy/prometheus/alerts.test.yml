# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: a week that is 14 days old is fresh, and one that is 16 is not
    interval: 1m
    input_series:
      - {series: 'anp_newest_week_age_seconds', values: 1209600x90 1382400x90}
    alert_rule_test:
      - {eval_time: 85m, alertname: AnpDataStale, exp_alerts: []}
      - eval_time: 170m
        alertname: AnpDataStale
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The newest published survey week ended over 15 days ago. See `anp status`.

  - name: a held import alerts until it is decided
    interval: 1m
    input_series:
      - {series: 'anp_held_imports', values: 1x30 0x10}
    alert_rule_test:
      - {eval_time: 10m, alertname: AnpImportHeld, exp_alerts: []}
      - eval_time: 20m
        alertname: AnpImportHeld
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An import waits for a person. See `anp review list`.
      - {eval_time: 35m, alertname: AnpImportHeld, exp_alerts: []}

  - name: two replicas that see one dead letter alert once
    interval: 1m
    input_series:
      - {series: 'anp_dead_letters{service="parser", instance="a"}', values: 0x5 1x10}
      - {series: 'anp_dead_letters{service="parser", instance="b"}', values: 0x5 1x10}
      - {series: 'anp_dead_letters{service="fetcher", instance="c"}', values: 0x15}
    alert_rule_test:
      - {eval_time: 4m, alertname: AnpDeadLetters, exp_alerts: []}
      - eval_time: 10m
        alertname: AnpDeadLetters
        exp_alerts:
          - exp_labels: {severity: warning, service: parser}
            exp_annotations:
              summary: The parser gave up on a message. See `anp dlq list`.

  - name: a service is down when it is gone or unready, but not while one replica is ready
    interval: 1m
    input_series:
      - {series: 'anp_ready{service="discovery"}', values: 1x20}
      - {series: 'anp_ready{service="fetcher"}', values: 1x20}
      - {series: 'anp_ready{service="parser"}', values: 1x5 stale}
      - {series: 'anp_ready{service="resolver"}', values: 1x5 0x15}
      - {series: 'anp_ready{service="publisher"}', values: 1x20}
      - {series: 'anp_ready{service="geocoder"}', values: 1x20}
      - {series: 'anp_ready{service="api"}', values: 1x20}
      - {series: 'anp_ready{service="geocoder", instance="b"}', values: 0x20}
    alert_rule_test:
      - {eval_time: 5m, alertname: AnpServiceDown, exp_alerts: []}
      - eval_time: 15m
        alertname: AnpServiceDown
        exp_alerts:
          - exp_labels: {severity: critical, service: parser}
            exp_annotations:
              summary: No replica of the parser is ready. See `anp status`.
          - exp_labels: {severity: critical, service: resolver}
            exp_annotations:
              summary: No replica of the resolver is ready. See `anp status`.

  - name: an outbox that keeps growing older alerts
    interval: 1m
    input_series:
      - {series: 'anp_outbox_lag_seconds{service="publisher"}', values: 0+60x10}
    alert_rule_test:
      - {eval_time: 3m, alertname: AnpOutboxStalled, exp_alerts: []}
      - eval_time: 8m
        alertname: AnpOutboxStalled
        exp_alerts:
          - exp_labels: {severity: critical, service: publisher}
            exp_annotations:
              summary: The publisher cannot hand its messages to the broker.

  - name: a low disk and a blocked broker alert, whichever service sees them
    interval: 1m
    input_series:
      - {series: 'anp_disk_low{service="api"}', values: 0x10}
      - {series: 'anp_disk_low{service="parser"}', values: 0x4 1x5}
      - {series: 'anp_broker_blocked{service="parser"}', values: 0x4 1x5}
    alert_rule_test:
      - {eval_time: 4m, alertname: AnpDiskLow, exp_alerts: []}
      - {eval_time: 4m, alertname: AnpBrokerBlocked, exp_alerts: []}
      - eval_time: 8m
        alertname: AnpDiskLow
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: A disk is nearly full, so imports wait. See `anp status`.
      - eval_time: 8m
        alertname: AnpBrokerBlocked
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: The broker takes no messages, as when it lacks disk or memory.

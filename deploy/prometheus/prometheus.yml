global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  - job_name: anp
    # Compose answers a service's name with the address of each replica.
    dns_sd_configs:
      - names: [discovery, fetcher, parser, resolver, publisher, geocoder, api]
        type: A
        port: 8000
        refresh_interval: 15s

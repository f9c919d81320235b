global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yml]
scrape_configs:
  - job_name: wakeline-ingest
    static_configs: [{targets: ["ingest:8651"]}]
  - job_name: wakeline-worker
    dns_sd_configs: [{names: [worker], type: A, port: 8652}]

# For compose.yaml.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yml]
scrape_configs:
  - job_name: wakeline-ingest
    static_configs: [{targets: ["ingest:8651"]}]
  - job_name: wakeline-worker
    dns_sd_configs: [{names: [worker], type: A, port: 8652}]
  - job_name: wakeline-console
    authorization: {credentials_file: /run/secrets/console_token}
    static_configs: [{targets: ["console:8650"]}]
alerting:
  alertmanagers: [{static_configs: [{targets: ["alertmanager:9093"]}]}]

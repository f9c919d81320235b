# For the Helm chart, from a Prometheus that may list the pods of its own namespace.
global:
  scrape_interval: 15s
  evaluation_interval: 15s
rule_files: [rules.yml]
scrape_configs:
  - job_name: wakeline
    authorization: {credentials_file: /run/secrets/console_token}
    kubernetes_sd_configs:
      - role: pod
        namespaces: {own_namespace: true}
        selectors: [{role: pod, label: app.kubernetes.io/name=wakeline}]
    relabel_configs:
      - source_labels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]
        target_label: job
        replacement: wakeline-$1
      - source_labels: [__meta_kubernetes_pod_name]
        target_label: instance

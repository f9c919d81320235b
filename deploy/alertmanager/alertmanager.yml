route:
  receiver: operator
  group_by: [alertname]
receivers:
  - name: operator
    webhook_configs: [{url_file: /operator_webhook}]

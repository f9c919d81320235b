apiVersion: 1
providers:
  - {name: Wakeline, type: file, options: {path: /etc/grafana/dashboards}}

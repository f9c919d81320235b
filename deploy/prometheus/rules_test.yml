rule_files: [rules.yml]
tests:
  - name: a healthy cluster is quiet
    interval: 1m
    input_series:
      - {series: 'wakeline_feed_last_message_timestamp_seconds{feed="roof"}', values: 0+60x60}
      - {series: 'up{job="wakeline-ingest"}', values: 1x60}
      - {series: 'up{job="wakeline-worker"}', values: 1x60}
      - {series: 'wakeline_ready{part="kafka"}', values: 1x60}
      - {series: 'wakeline_ready{part="partitions"}', values: 1x60}
      - {series: 'wakeline_partition_lag_records{partition="0"}', values: 90000-1000x60}
      - {series: wakeline_model_created_timestamp_seconds, values: 0x60}
      - {series: wakeline_model_drifted, values: 0x60}
      - {series: 'up{job="wakeline-console"}', values: 1x60}
      - {series: wakeline_output_failing, values: 0x60}
      - {series: wakeline_output_refused_events, values: 0x60}
      - {series: wakeline_feed_clock_error_seconds, values: 4x60}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 50m, exp_samples: []}
  - name: each fault fires its rule
    interval: 1m
    input_series:
      - {series: 'wakeline_feed_last_message_timestamp_seconds{feed="roof"}', values: 0x60}
      - {series: 'up{job="wakeline-ingest"}', values: 0x60}
      - {series: 'up{job="wakeline-worker"}', values: 0x60}
      - {series: 'wakeline_ready{part="kafka"}', values: 0x60}
      - {series: 'wakeline_partition_lag_records{partition="0"}', values: 0+500x60}
      - {series: wakeline_model_created_timestamp_seconds, values: -3000000x60}
      - {series: 'up{job="wakeline-console"}', values: 0x60}
      - {series: 'wakeline_ready{part="working"}', values: 0x60}
      - {series: wakeline_output_failing, values: 1x60}
      - {series: wakeline_output_refused_events, values: 1x60}
      - {series: wakeline_feed_clock_error_seconds, values: -3600x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineFeedSilent"}', value: 1}
          - {labels: '{alertname="WakelineIngestDown"}', value: 1}
          - {labels: '{alertname="WakelineKafkaAway"}', value: 1}
          - {labels: '{alertname="WakelineLagGrowing"}', value: 1}
          - {labels: '{alertname="WakelineWorkerDown"}', value: 1}
          - {labels: '{alertname="WakelineModelStale"}', value: 1}
          - {labels: '{alertname="WakelineConsoleDown"}', value: 1}
          - {labels: '{alertname="WakelineStalled"}', value: 1}
          - {labels: '{alertname="WakelineOutputFailing"}', value: 1}
          - {labels: '{alertname="WakelineAlertsRefused"}', value: 1}
          - {labels: '{alertname="WakelineReceiverFaulty"}', value: 1}
  - name: one of two workers leaves without a trace
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-worker", instance="first"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="second"}', values: 1x20 stale}
    alert_rule_test:
      - alertname: WakelineWorkerLost
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Fewer workers are running than within the last day.}
  - name: a young model that no longer fits is stale too
    interval: 1m
    input_series:
      - {series: wakeline_model_created_timestamp_seconds, values: 0x60}
      - {series: wakeline_model_drifted, values: 1x60}
    alert_rule_test:
      - alertname: WakelineModelStale
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The model is over 30 days old or no longer fits the traffic. Train a new one.}

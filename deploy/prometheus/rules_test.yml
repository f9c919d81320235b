rule_files: [rules.yml]
tests:
  - name: a healthy run is quiet, whatever its job is called
    interval: 1m
    input_series:
      - {series: 'up{job="ais", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="ais", instance="a", part="engine"}', values: 1x60}
      - {series: 'wakeline_feed_last_message_timestamp_seconds{instance="a", feed="roof"}', values: 0+60x60}
      - {series: wakeline_feed_lost_ratio, values: 0.3x60}
      - {series: wakeline_model_created_timestamp_seconds, values: 0x60}
      - {series: wakeline_model_drifted, values: 0x60}
      - {series: wakeline_output_failing, values: 0x60}
      - {series: wakeline_output_refused_events, values: 0x60}
      - {series: wakeline_feed_clock_error_seconds, values: 4x60}
      - {series: wakeline_store_unwritable, values: 0x60}
      - {series: wakeline_store_damaged_files, values: 0x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
  - name: a run that goes down
    interval: 1m
    input_series:
      - {series: 'up{job="ais", instance="a"}', values: 1x20 0x40}
      - {series: 'wakeline_ready{job="ais", instance="a", part="engine"}', values: 1x20 stale}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineDown"}', value: 1}
  - name: a run that was never up
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline"}', values: 0x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineDown"}', value: 1}
  - name: one of two runs goes down
    interval: 1m
    input_series:
      - {series: 'up{job="ais", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="ais", instance="a", part="engine"}', values: 1x60}
      - {series: 'up{job="ais", instance="b"}', values: 1x20 0x40}
      - {series: 'wakeline_ready{job="ais", instance="b", part="engine"}', values: 1x20 stale}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineDown"}', value: 1}
  - name: each fault of a run fires its rule
    interval: 1m
    input_series:
      - {series: 'up{job="ais", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="ais", instance="a", part="engine"}', values: 1x60}
      - {series: 'wakeline_feed_last_message_timestamp_seconds{instance="a", feed="roof"}', values: 0x60}
      - {series: 'wakeline_ready{part="working"}', values: 0x60}
      - {series: wakeline_feed_lost_ratio, values: 0.9x60}
      - {series: wakeline_model_created_timestamp_seconds, values: -3000000x60}
      - {series: wakeline_output_failing, values: 1x60}
      - {series: wakeline_output_refused_events, values: 1x60}
      - {series: wakeline_feed_clock_error_seconds, values: -3600x60}
      - {series: wakeline_store_unwritable, values: 1x60}
      - {series: wakeline_store_damaged_files, values: 1x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineFeedSilent"}', value: 1}
          - {labels: '{alertname="WakelineFeedLosing"}', value: 1}
          - {labels: '{alertname="WakelineStalled"}', value: 1}
          - {labels: '{alertname="WakelineModelStale"}', value: 1}
          - {labels: '{alertname="WakelineOutputFailing"}', value: 1}
          - {labels: '{alertname="WakelineAlertsRefused"}', value: 1}
          - {labels: '{alertname="WakelineReceiverFaulty"}', value: 1}
          - {labels: '{alertname="WakelineDiskFull"}', value: 1}
          - {labels: '{alertname="WakelineFileDamaged"}', value: 1}
  - name: a young model that no longer fits is stale too
    interval: 1m
    input_series:
      - {series: 'up{job="ais", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="ais", instance="a", part="engine"}', values: 1x60}
      - {series: wakeline_model_created_timestamp_seconds, values: 0x60}
      - {series: wakeline_model_drifted, values: 1x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineModelStale"}', value: 1}
  - name: a healthy cluster is quiet
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x60}
      - {series: 'up{job="wakeline-ingest", instance="b"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="b", part="kafka"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="b"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="b", part="partitions"}', values: 1x60}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 1x60}
      - {series: 'up{job="wakeline-console", instance="b"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="b", part="console"}', values: 1x60}
      - {series: 'wakeline_feed_last_message_timestamp_seconds{instance="a", feed="roof"}', values: 0+60x60}
      - {series: 'wakeline_feed_last_message_timestamp_seconds{instance="b", feed="roof"}', values: 0+60x60}
      - {series: 'wakeline_picture_held{instance="a"}', values: 1x60}
      - {series: 'wakeline_picture_held{instance="b"}', values: 0x60}
      - {series: wakeline_partition_lag_records, values: 90000-1000x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
  - name: so is one that has no console
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples: []
  - name: the loss of one of each pair is only a warning
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x60}
      - {series: 'up{job="wakeline-ingest", instance="b"}', values: 1x20 0x40}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="b", part="kafka"}', values: 1x20 stale}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="b"}', values: 1x20 stale}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="b", part="partitions"}', values: 1x20 stale}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 1x60}
      - {series: 'up{job="wakeline-console", instance="b"}', values: 1x20 stale}
      - {series: 'wakeline_ready{job="wakeline-console", instance="b", part="console"}', values: 1x20 stale}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineWorkerLost"}', value: 1}
          - {labels: '{alertname="WakelineStandbyLost"}', value: 1}
  - name: so is a standby that is unready or deaf
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x60}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 1x60}
      - {series: 'up{job="wakeline-console", instance="b"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="b", part="console"}', values: 0x60}
      - {series: 'wakeline_feed_last_message_timestamp_seconds{instance="a", feed="roof"}', values: 0+60x60}
      - {series: 'wakeline_feed_last_message_timestamp_seconds{instance="b", feed="roof"}', values: 0x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineStandbyUnready"}', value: 1}
          - {labels: '{alertname="WakelineStandbyDeaf"}', value: 1}
  - name: only the workers are left, and they fall behind
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x20 0x40}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x20 stale}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x60}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x20 stale}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 1x20 stale}
      - {series: wakeline_picture_lag_records, values: 0+500x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineIngestDown"}', value: 1}
          - {labels: '{alertname="WakelineConsoleDown"}', value: 1}
          - {labels: '{alertname="WakelineLagGrowing"}', value: 1}
  - name: no worker is left
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x60}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x20 stale}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x20 stale}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 1x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineWorkerDown"}', value: 1}
  - name: nothing is left
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x20 0x40}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 1x20 stale}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x20 stale}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 1x20 stale}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x20 0x40}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 1x20 stale}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineDown"}', value: 1}
  - name: Kafka is away
    interval: 1m
    input_series:
      - {series: 'up{job="wakeline-ingest", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-ingest", instance="a", part="kafka"}', values: 0x60}
      - {series: 'up{job="wakeline-worker", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-worker", instance="a", part="partitions"}', values: 0x60}
      - {series: 'up{job="wakeline-console", instance="a"}', values: 1x60}
      - {series: 'wakeline_ready{job="wakeline-console", instance="a", part="console"}', values: 0x60}
      - {series: wakeline_picture_held, values: 0x60}
      - {series: wakeline_partition_lag_records, values: 0+500x60}
    promql_expr_test:
      - expr: group by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="WakelineKafkaAway"}', value: 1}
          - {labels: '{alertname="WakelineWorkerDown"}', value: 1}
          - {labels: '{alertname="WakelineConsoleDown"}', value: 1}
          - {labels: '{alertname="WakelinePictureUnheld"}', value: 1}
          - {labels: '{alertname="WakelineLagGrowing"}', value: 1}

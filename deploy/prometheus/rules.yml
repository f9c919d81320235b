groups:
  - name: wakeline
    rules:
      - alert: WakelineFeedSilent
        expr: time() - wakeline_feed_last_message_timestamp_seconds > 300
        labels: {severity: critical}
        annotations: {summary: "Nothing has come from {{ $labels.feed }} for five minutes."}
      - alert: WakelineIngestDown
        expr: absent(up{job="wakeline-ingest"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No ingest is running.}
      - alert: WakelineKafkaAway
        expr: wakeline_ready{part="kafka"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: Ingest cannot reach Kafka and is spooling to disk.}
      - alert: WakelineLagGrowing
        expr: sum(wakeline_partition_lag_records) > 1000 and sum(deriv(wakeline_partition_lag_records[10m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The workers are falling behind the feed.}
      - alert: WakelineWorkerDown
        expr: up{job="wakeline-worker"} == 0 or absent(wakeline_ready{part="partitions"} == 1)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "A worker is down, or none is scoring."}
      - alert: WakelineModelStale
        expr: time() - max(wakeline_model_created_timestamp_seconds) > 30 * 86400 or max(wakeline_model_drifted) == 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The model is over 30 days old or no longer fits the traffic. Train a new one.}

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
      - alert: WakelineWorkerLost
        # A worker that has died leaves DNS, and so is no target that could be down.
        expr: count(up{job="wakeline-worker"} == 1) < max_over_time(count(up{job="wakeline-worker"} == 1)[1d:1m])
        for: 2m
        labels: {severity: warning}
        annotations: {summary: Fewer workers are running than within the last day.}
      - alert: WakelineConsoleDown
        expr: up{job="wakeline-console"} == 0 or wakeline_ready{part="console"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The console is down or cannot read Kafka, so no alert reaches an officer or a webhook."}
      - alert: WakelineStalled
        expr: wakeline_ready{part=~"working|spool"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.job }} has stopped working, or cannot store reports."}
      - alert: WakelineOutputFailing
        expr: wakeline_output_failing > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Alerts are not reaching the {{ $labels.output }}."}
      - alert: WakelineAlertsRefused
        expr: wakeline_output_refused_events > 0
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.output }} has refused alerts. Send them again from the console."}
      - alert: WakelineReceiverFaulty
        expr: abs(wakeline_feed_clock_error_seconds) > 60 or wakeline_feed_misplacing == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "A receiver of {{ $labels.feed }} has a wrong clock, or misplaces ships."}

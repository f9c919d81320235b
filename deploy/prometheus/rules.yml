# For `run` or for a cluster. Critical means that the watch is blind or mute; a warning, that it soon could be.
groups:
  - name: wakeline
    rules:
      - alert: WakelineDown
        # A `run` that is known and has gone; or else no process at all.
        expr: (up == 0 and on (job, instance) last_over_time(wakeline_ready{part="engine"}[7d])) or on () absent(wakeline_ready)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Wakeline is not running, or cannot be reached."}
      - alert: WakelineStalled
        expr: wakeline_ready{part=~"working|spool"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.job }} has stopped working, or cannot store reports."}
      - alert: WakelineFeedSilent
        expr: time() - max by (job, feed) (wakeline_feed_last_message_timestamp_seconds) > 300
        labels: {severity: critical}
        annotations: {summary: "Nothing has come from {{ $labels.feed }} for five minutes."}
      - alert: WakelineFeedLosing
        expr: max by (feed) (wakeline_feed_lost_ratio) > 0.5
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Most lines of {{ $labels.feed }} give no fix. The console and wakeline_dropped_total say why."}
      - alert: WakelineReceiverFaulty
        expr: abs(wakeline_feed_clock_error_seconds) > 60 or wakeline_feed_misplacing == 1
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "A receiver of {{ $labels.feed }} has a wrong clock, or misplaces ships."}
      - alert: WakelineModelStale
        expr: time() - max(wakeline_model_created_timestamp_seconds) > 30 * 86400 or max(wakeline_model_drifted) == 1
        for: 30m
        labels: {severity: warning}
        annotations: {summary: The model is over 30 days old or no longer fits the traffic. Train a new one.}
      - alert: WakelineOutputFailing
        expr: wakeline_output_failing > 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Alerts are not reaching the {{ $labels.output }}."}
      - alert: WakelineAlertsRefused
        expr: wakeline_output_refused_events > 0
        labels: {severity: critical}
        annotations: {summary: "The {{ $labels.output }} has refused alerts. Send them again from the console."}
      - alert: WakelineDiskFull
        expr: max by (job, instance) (wakeline_store_unwritable) > 0
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} has no room on its disk, so new alerts are kept in memory only."}
      - alert: WakelineFileDamaged
        expr: wakeline_store_damaged_files > 0
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} has set a damaged file aside in its state folder."}

  - name: wakeline-cluster
    rules:
      # It is absent beside `run`, which has no ingest, worker or console to miss.
      - record: wakeline:cluster:present
        expr: group(wakeline_ready{part=~"kafka|partitions|picture|console"})
      - alert: WakelineIngestDown
        expr: wakeline:cluster:present unless on () wakeline_ready{part="kafka"}
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No ingest is running.}
      - alert: WakelineWorkerDown
        expr: wakeline:cluster:present unless on () wakeline_ready{part="partitions"} == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No worker is scoring.}
      - alert: WakelineConsoleDown
        # A cluster may have no console at all.
        expr: >
          wakeline:cluster:present
          and on () (up{job="wakeline-console"} or last_over_time(wakeline_ready{part="console"}[7d]))
          unless on () wakeline_ready{part="console"} == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "No console is running and reading Kafka, so no alert reaches an officer or a webhook."}
      - alert: WakelinePictureUnheld
        expr: sum(wakeline_picture_held) == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "No worker holds the picture, so no new report is scored."}
      - alert: WakelineKafkaAway
        expr: wakeline_ready{part="kafka"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: An ingest cannot reach Kafka and is spooling to disk.}
      - alert: WakelineLagGrowing
        expr: >
          sum(wakeline_partition_lag_records) > 1000 and sum(deriv(wakeline_partition_lag_records[10m])) > 0
          or sum(wakeline_picture_lag_records) > 1000 and sum(deriv(wakeline_picture_lag_records[10m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The workers are falling behind the feed.}

      # A process that has died may leave DNS, and then is no target that could be down.
      - record: job:wakeline_processes:missing
        expr: >
          count by (job) (up{job=~"wakeline-(ingest|worker|console)"} == 0)
          or max_over_time(count by (job) (up{job=~"wakeline-(ingest|worker|console)"} == 1)[1d:1m])
          - count by (job) (up == 1)
      - alert: WakelineWorkerLost
        expr: job:wakeline_processes:missing{job="wakeline-worker"} > 0 and on (job) up == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: Fewer workers are running than within the last day.}
      - alert: WakelineStandbyLost
        expr: job:wakeline_processes:missing{job!="wakeline-worker"} > 0 and on (job) up == 1
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.job }} has fewer processes than within the last day."}
      - alert: WakelineStandbyUnready
        expr: wakeline_ready{part!~"working|spool|kafka"} == 0 and on (part) wakeline_ready == 1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is not ready ({{ $labels.part }}), though another process is."}
      - alert: WakelineStandbyDeaf
        expr: >
          max by (job, feed) (wakeline_feed_last_message_timestamp_seconds)
          - on (job, feed) group_right () wakeline_feed_last_message_timestamp_seconds > 300
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not hear {{ $labels.feed }}, though another process does."}

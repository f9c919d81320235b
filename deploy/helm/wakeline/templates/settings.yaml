apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "wakeline.name" . }}-settings
  labels: {{- include "wakeline.labels" . | nindent 4 }}
data:
  WAKELINE_KAFKA: {{ quote .Values.kafka }}
  WAKELINE_REDIS: {{ quote .Values.redis }}
  {{- if .Values.zones }}
  WAKELINE_ZONES: /etc/wakeline/files/zones.geojson
  {{- end }}
  {{- if .Values.watchList }}
  WAKELINE_WATCH_LIST: /etc/wakeline/files/watch-list.csv
  {{- end }}
  {{- if .Values.modelClaim }}
  WAKELINE_MODEL: /model
  {{- end }}
  {{- range $flag, $value := .Values.settings }}
  {{- if regexMatch "(?i)password|token|secret" $flag }}
  {{- fail (printf "settings.%s is a secret: give it in secrets or existingSecret" $flag) }}
  {{- end }}
  WAKELINE_{{ $flag | upper | replace "-" "_" }}: {{ include "wakeline.text" $value }}
  {{- end }}

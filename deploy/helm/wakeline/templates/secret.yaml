{{- if and .Values.existingSecret .Values.secrets }}
{{- fail "give secrets or existingSecret, not both" }}
{{- else if not .Values.existingSecret }}
{{- $_ := required "give secrets.WAKELINE_TOKEN, the console's password, or an existingSecret" .Values.secrets.WAKELINE_TOKEN }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "wakeline.name" . }}
  labels: {{- include "wakeline.labels" . | nindent 4 }}
data:
  {{- range $key, $value := .Values.secrets }}
  {{- if not (has $key (concat $.Values.ingest.secretKeys $.Values.worker.secretKeys $.Values.console.secretKeys)) }}
  {{- fail (printf "secrets.%s is in no role's secretKeys" $key) }}
  {{- end }}
  {{ $key }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}

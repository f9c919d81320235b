apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "wakeline.name" . }}-files
  labels: {{- include "wakeline.labels" . | nindent 4 }}
binaryData:
  zones.geojson: {{ b64enc .Values.zones | quote }}
  watch-list.csv: {{ b64enc .Values.watchList | quote }}

{{- $name := include "wakeline.name" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-pods
  labels: {{- include "wakeline.labels" . | nindent 4 }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "wakeline.labels" . | nindent 4 }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-console
  labels: {{- include "wakeline.labels" . | nindent 4 }}
spec:
  type: {{ .Values.console.serviceType }}
  sessionAffinity: ClientIP
  ports: [{name: http, port: 8650, targetPort: http}]
  selector: {{- include "wakeline.labels" . | nindent 4 }}
    app.kubernetes.io/component: console
{{- if .Values.ingest.udpPorts }}
{{- range until (int .Values.ingest.replicas) }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}-ingest-{{ . }}
  labels: {{- include "wakeline.labels" $ | nindent 4 }}
spec:
  type: {{ $.Values.ingest.serviceType }}
  {{- if ne $.Values.ingest.serviceType "ClusterIP" }}
  externalTrafficPolicy: Local  # receivers are told apart by their addresses
  {{- end }}
  publishNotReadyAddresses: true  # while Kafka is away an ingest is not ready, but still spools what it hears
  ports:
    {{- range $.Values.ingest.udpPorts }}
    - {name: udp-{{ . }}, port: {{ . }}, protocol: UDP}
    {{- end }}
  selector:
    statefulset.kubernetes.io/pod-name: {{ $name }}-ingest-{{ . }}
{{- end }}
{{- end }}

{{/* Short enough for a role, an ordinal and a StatefulSet's revision to be added within 63 characters. */}}
{{- define "wakeline.name" -}}
{{ contains "wakeline" .Release.Name | ternary .Release.Name (printf "%s-wakeline" .Release.Name) | trunc 40 | trimSuffix "-" }}
{{- end }}

{{- define "wakeline.labels" -}}
app.kubernetes.io/name: wakeline
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* Each role, and the port of its metrics and probes. */}}
{{- define "wakeline.ports" -}}
{console: 8650, ingest: 8651, worker: 8652}
{{- end }}

{{/* A setting as a variable. Go would print a large number, such as an MMSI, with an exponent; JSON does not. */}}
{{- define "wakeline.text" -}}
{{- $words := list }}
{{- range kindIs "slice" . | ternary . (list .) }}
{{- $words = append $words (kindIs "string" . | ternary . (toJson .)) }}
{{- end }}
{{- join " " $words | quote }}
{{- end }}

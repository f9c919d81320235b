{{- /* Workers keep nothing on disk. As a StatefulSet they are replaced one by one, and their number never swells. */}}
{{- range $role, $port := include "wakeline.ports" . | fromYaml }}
{{- $own := get $.Values $role }}
{{- $name := include "wakeline.name" $ }}
{{- $labels := printf "%s\napp.kubernetes.io/component: %s" (include "wakeline.labels" $) $role }}
{{- $hasModel := and (eq $role "worker") $.Values.modelClaim }}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- $labels | nindent 4 }}
spec:
  replicas: {{ $own.replicas }}
  serviceName: {{ $name }}-pods
  podManagementPolicy: Parallel
  minReadySeconds: 10
  selector:
    matchLabels: {{- $labels | nindent 6 }}
  template:
    metadata:
      labels: {{- $labels | nindent 8 }}
      annotations:
        # These are read only at the start, so a change must replace the pods.
        checksum/settings: {{ pick $.Values "kafka" "redis" "settings" "zones" "watchList" "secrets" | toJson | sha256sum }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # their variables would begin with WAKELINE_ too
      terminationGracePeriodSeconds: 70  # a stop that hangs ends itself after 60
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      tolerations: {{ toJson $.Values.tolerations }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            {{- range $key, $weight := dict "kubernetes.io/hostname" 100 "topology.kubernetes.io/zone" 50 }}
            - weight: {{ $weight }}
              podAffinityTerm:
                topologyKey: {{ $key }}
                labelSelector:
                  matchLabels: {{- $labels | nindent 20 }}
            {{- end }}
      containers:
        - name: {{ $role }}
          image: {{ quote $.Values.image }}
          args:
            - {{ $role }}
            - --listen=0.0.0.0:{{ $port }}
            {{- if $own.storage }}
            - --state=/data/state
            {{- end }}
            {{- if eq $role "ingest" }}
            {{- range $.Values.sources }}
            - {{ replace "$" "$$" . | quote }}
            {{- end }}
            {{- end }}
          envFrom: [{configMapRef: {name: {{ $name }}-settings}}]
          env:
            {{- range $own.secretKeys }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef:
                  name: {{ $.Values.existingSecret | default $name | quote }}
                  key: {{ . }}
                  optional: {{ ne . "WAKELINE_TOKEN" }}
            {{- end }}
          ports: [{name: http, containerPort: {{ $port }}}]
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 15, timeoutSeconds: 10, failureThreshold: 6}
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          resources: {{ toJson $own.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            - {name: files, mountPath: /etc/wakeline/files, readOnly: true}
            {{- if $own.storage }}
            - {name: data, mountPath: /data}
            {{- end }}
            {{- if $.Values.certificatesSecret }}
            - {name: certificates, mountPath: /etc/wakeline/certificates, readOnly: true}
            {{- end }}
            {{- if $hasModel }}
            - {name: model, mountPath: /model, readOnly: true}
            {{- end }}
      volumes:
        - {name: tmp, emptyDir: {}}
        - {name: files, configMap: {name: {{ $name }}-files}}
        {{- with $.Values.certificatesSecret }}
        - {name: certificates, secret: {secretName: {{ quote . }}}}
        {{- end }}
        {{- if $hasModel }}
        - {name: model, persistentVolumeClaim: {claimName: {{ quote $.Values.modelClaim }}, readOnly: true}}
        {{- end }}
  {{- with $own.storage }}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: {{ quote . }}}}
        {{- with $.Values.storageClass }}
        storageClassName: {{ quote . }}
        {{- end }}
  {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}-{{ $role }}
  labels: {{- $labels | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {{- $labels | nindent 6 }}
{{- end }}

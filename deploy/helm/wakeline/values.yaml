# Built from deploy/Dockerfile, and pushed to a registry of yours. Required.
image: ""
imagePullSecrets: []

# Live sources, as in roof=tcp://192.168.1.20:10110. Every ingest reads all of them. Required.
sources: []
# HOST:PORT, or several with commas. Required.
kafka: ""
# redis://HOST:PORT or redis+sentinel://HOST:PORT,HOST:PORT,HOST:PORT/NAME, without the password. Required.
redis: ""

# Any other flags, by name, as in {budget: 0.5, mute: [loitering], kafka-tls: true}.
# Each applies to every command that has it.
settings: {}
# The text of these files: --set-file zones=zones.geojson --set-file watchList=watch.csv
zones: ""
watchList: ""

# Variables that are secret, by name. WAKELINE_TOKEN is required. Each role is given only its `secretKeys`.
secrets: {}
# Or the name of a Secret of yours with the same keys, which keeps them out of Helm's records.
existingSecret: ""
# A Secret of PEM or .p12 files, which appear in /etc/wakeline/certificates for kafka-ca, cot-cert and MQTT addresses.
certificatesSecret: ""
# A claim that all workers can mount, with a model at its root. Without one, the starter model is used.
modelClaim: ""

storageClass: ""
nodeSelector: {}
tolerations: []

ingest:
  replicas: 2
  storage: 2Gi  # for the spool
  resources: {requests: {cpu: 100m, memory: 512Mi}}
  secretKeys: [WAKELINE_KAFKA_PASSWORD, AISSTREAM_API_KEY, SIGNALK_TOKEN, MQTT_PASSWORD, MQTT_KEY_PASSWORD]
  # For a source such as udp://0.0.0.0:10110. Each ingest gets a Service of its own, so that a receiver can send to all.
  udpPorts: []
  serviceType: ClusterIP

worker:
  replicas: 2
  resources: {requests: {cpu: 500m, memory: 1Gi}}
  secretKeys: [WAKELINE_KAFKA_PASSWORD, WAKELINE_REDIS_PASSWORD, WAKELINE_REDIS_SENTINEL_PASSWORD]

console:
  replicas: 2
  storage: 20Gi  # for the history and the tracks
  resources: {requests: {cpu: 250m, memory: 1Gi}}
  secretKeys:
    - WAKELINE_TOKEN
    - WAKELINE_KAFKA_PASSWORD
    - WAKELINE_REDIS_PASSWORD
    - WAKELINE_REDIS_SENTINEL_PASSWORD
    - WAKELINE_WEBHOOK
    - WAKELINE_WEBHOOK_TOKEN
    - WAKELINE_WEBHOOK_SECRET
    - WAKELINE_NOTIFY
    - WAKELINE_ALERTMANAGER
    - WAKELINE_MQTT
    - MQTT_PASSWORD
    - MQTT_KEY_PASSWORD
    - WAKELINE_COT_PASSWORD
  serviceType: ClusterIP

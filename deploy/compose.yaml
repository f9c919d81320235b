# Needs WAKELINE_SOURCE, WAKELINE_TOKEN, REDIS_PASSWORD and GRAFANA_PASSWORD; see docs/deploy.md.
name: wakeline

x-wakeline: &wakeline
  pull_policy: build  # each service has a tag of its own, and they share the layers
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  depends_on:
    kafka: {condition: service_healthy}
    redis: {condition: service_healthy}

x-settings: &settings
  WAKELINE_KAFKA: kafka:9092
  WAKELINE_REDIS: redis://redis:6379
  WAKELINE_REDIS_PASSWORD: ${REDIS_PASSWORD:?choose a password for Redis}

# For the files that an MQTT address names.
x-certificates: &certificates
  {type: bind, source: "${CERTIFICATES:-/dev/null}", target: /etc/wakeline/certificates, read_only: true}

services:
  kafka:
    image: apache/kafka:4.3.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:19092"]
    volumes: [kafka:/var/lib/kafka/data]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: INSIDE://:9092,OUTSIDE://:19092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:9092,OUTSIDE://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-broker-api-versions.sh, --bootstrap-server, "kafka:9092"]
      interval: 15s
      retries: 10

  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [--appendonly, "yes", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD:?}"]
    volumes: [redis:/data]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s

  ingest:
    <<: *wakeline
    # The shell parts the sources at spaces, and takes nothing else in them for its own.
    entrypoint: [sh, -fc, exec wakeline ingest $$FEEDS --listen 0.0.0.0:8651]
    ports: ["${WAKELINE_UDP_ADDRESS:-127.0.0.1}:10110:10110/udp"]
    volumes: [data:/data, *certificates]
    environment:
      <<: *settings
      FEEDS: ${WAKELINE_SOURCE:?name a feed, such as tcp://HOST:PORT}
      AISSTREAM_API_KEY: ${AISSTREAM_API_KEY:-}
      SIGNALK_TOKEN: ${SIGNALK_TOKEN:-}
      MQTT_PASSWORD: ${MQTT_PASSWORD:-}
      MQTT_KEY_PASSWORD: ${MQTT_KEY_PASSWORD:-}

  worker:
    <<: *wakeline
    command: worker --model /data/model --listen 0.0.0.0:8652
    volumes:
      - data:/data
      # A file that is not given is mounted empty, and its variable stays unset.
      - {type: bind, source: "${WAKELINE_ZONES:-/dev/null}", target: /etc/wakeline/zones.geojson, read_only: true}
      - {type: bind, source: "${WAKELINE_WATCH_LIST:-/dev/null}", target: /etc/wakeline/watch-list.csv, read_only: true}
    environment:
      <<: *settings
      WAKELINE_ZONES: ${WAKELINE_ZONES:+/etc/wakeline/zones.geojson}
      WAKELINE_WATCH_LIST: ${WAKELINE_WATCH_LIST:+/etc/wakeline/watch-list.csv}
      WAKELINE_BUDGET: ${WAKELINE_BUDGET:-}
      WAKELINE_MUTE: ${WAKELINE_MUTE:-}
      WAKELINE_EXEMPT: ${WAKELINE_EXEMPT:-}
    deploy: {replicas: 2}

  train:
    <<: *wakeline
    image: wakeline-train:local
    build: {context: .., dockerfile: deploy/Dockerfile, args: {EXTRAS: "[train]"}}
    profiles: [train]
    restart: "no"
    command: train kafka://kafka:9092/wakeline.reports --out /data/model
    volumes: [data:/data]

  console:
    <<: *wakeline
    command: console --listen 0.0.0.0:8650
    ports: ["127.0.0.1:8650:8650"]
    volumes:
      - data:/data
      - {type: bind, source: "${WAKELINE_COT_CA:-/dev/null}", target: /etc/wakeline/cot-ca.pem, read_only: true}
      - {type: bind, source: "${WAKELINE_COT_CERT:-/dev/null}", target: /etc/wakeline/cot-cert.pem, read_only: true}
      - {type: bind, source: "${WAKELINE_COT_KEY:-/dev/null}", target: /etc/wakeline/cot-key.pem, read_only: true}
      - *certificates
    environment:
      <<: *settings
      WAKELINE_TOKEN: ${WAKELINE_TOKEN:?choose a token of 12 or more characters for the console}
      WAKELINE_WEBHOOK: ${WAKELINE_WEBHOOK:-}
      WAKELINE_WEBHOOK_TOKEN: ${WAKELINE_WEBHOOK_TOKEN:-}
      WAKELINE_WEBHOOK_SECRET: ${WAKELINE_WEBHOOK_SECRET:-}
      WAKELINE_NOTIFY: ${WAKELINE_NOTIFY:-}
      WAKELINE_ALERTMANAGER: ${WAKELINE_ALERTMANAGER:-}
      WAKELINE_MQTT: ${WAKELINE_MQTT:-}
      MQTT_PASSWORD: ${MQTT_PASSWORD:-}
      MQTT_KEY_PASSWORD: ${MQTT_KEY_PASSWORD:-}
      WAKELINE_COT: ${WAKELINE_COT:-}
      WAKELINE_COT_CA: ${WAKELINE_COT_CA:+/etc/wakeline/cot-ca.pem}
      WAKELINE_COT_CERT: ${WAKELINE_COT_CERT:+/etc/wakeline/cot-cert.pem}
      WAKELINE_COT_KEY: ${WAKELINE_COT_KEY:+/etc/wakeline/cot-key.pem}
      WAKELINE_COT_PASSWORD: ${WAKELINE_COT_PASSWORD:-}
      WAKELINE_COT_SERVER_NAME: ${WAKELINE_COT_SERVER_NAME:-}

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    secrets: [console_token]

  alertmanager:
    image: prom/alertmanager:v0.28.1
    restart: unless-stopped
    ports: ["127.0.0.1:9093:9093"]
    volumes: [alertmanager:/alertmanager]
    configs: [{source: alertmanager, target: /etc/alertmanager/alertmanager.yml}]

  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana}
      GF_ANALYTICS_REPORTING_ENABLED: "false"

secrets:
  console_token: {environment: WAKELINE_TOKEN}

configs:
  alertmanager:
    content: |
      route:
        receiver: operator
        group_by: [alertname]
        # Each vessel's alert is a group by itself, since one that joins a group waits for group_interval.
        routes: [{matchers: [alertname = WakelineVessel], group_by: ["..."], group_wait: 0s, group_interval: 5s}]
      receivers: [{name: operator, webhook_configs: [${OPERATOR_WEBHOOK:+url: '$OPERATOR_WEBHOOK'}]}]

volumes: {kafka: {}, redis: {}, data: {}, prometheus: {}, alertmanager: {}, grafana: {}}

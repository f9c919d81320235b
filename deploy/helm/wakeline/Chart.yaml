apiVersion: v2
name: wakeline
description: Streaming AIS vessel surveillance, on a Kafka and a Redis that you provide
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"

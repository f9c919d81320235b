"""Connections to Kafka, MQTT and SQLite, which producers and consumers share."""

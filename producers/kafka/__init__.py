"""The way of messages and reports into Kafka, and out again."""

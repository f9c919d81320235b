"""The log's way into Kafka, and out again for training."""

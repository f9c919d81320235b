"""The log that the engine reads: its rows, their bytes, and the Kafka topics that carry them."""

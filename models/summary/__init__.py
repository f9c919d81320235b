"""The summary network, which judges a finished track."""

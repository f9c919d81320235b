"""The detector, which judges each minute of a track."""

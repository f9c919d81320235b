"""TAD-FM, which judges each segment of a track."""

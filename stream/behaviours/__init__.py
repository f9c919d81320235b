"""Named behaviours. Each watches a track's fixes; what the model knows of places keeps it quiet."""

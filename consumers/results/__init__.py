"""The files that `wakeline score` writes."""

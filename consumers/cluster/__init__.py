"""A worker of the scoring group, and what it publishes."""

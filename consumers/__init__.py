"""What runs the engine in a cluster, and what takes its alerts to people."""

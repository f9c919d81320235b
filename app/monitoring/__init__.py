"""What a process tells of its own health."""

"""What vessels do at each place."""

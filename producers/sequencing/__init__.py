"""What needs the whole picture, and so comes before partitioning: order, repeats, neighbours and ticks."""

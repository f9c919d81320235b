"""What is learned from traffic, and how it scores. Only the `fitting` modules import pgmpy or torch."""

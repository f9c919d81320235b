"""What is learned from traffic, and how it scores. Only the `fit` modules import pgmpy or torch."""

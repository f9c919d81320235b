"""What is learned from traffic, and how it scores. Only `models.fit` imports pgmpy or torch."""

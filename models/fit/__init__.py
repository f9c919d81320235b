"""Learning. Scoring never imports this package, and so never waits for pgmpy or torch."""

"""One file for each kind of alert: its state, its rule, its evidence and its words."""

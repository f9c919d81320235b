"""Measures a model by adding anomalies to real traffic. Nothing here takes part in learning or scoring."""

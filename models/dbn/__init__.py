"""The dynamic Bayesian network, which scores every 10-second step."""

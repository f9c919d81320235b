"""Measurements behind docs/figures.md: `make bench`, or `python -m benchmarks NAME...`."""

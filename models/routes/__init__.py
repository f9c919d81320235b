"""Forecasts: where vessels went on to from each place, and so where this one will."""

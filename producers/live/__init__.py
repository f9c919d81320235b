"""Receivers and other live sources."""

"""Wakeline: streaming vessel surveillance on AIS."""

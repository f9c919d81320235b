"""NMEA 0183 as receivers and loggers write it."""

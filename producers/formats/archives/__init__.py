"""Files of recorded traffic: compressed or not; NMEA, CSV, Parquet or JSON."""

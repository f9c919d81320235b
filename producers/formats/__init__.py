"""The formats that AIS comes in."""

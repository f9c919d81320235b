"""The Python interface, and the work behind it, which the commands share."""

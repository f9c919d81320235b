"""From receivers and archives to the log of reports that the engine reads."""

"""What an investigator asks of the stored tracks, alerts and activities. The console, commands and Python share it."""

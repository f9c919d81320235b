"""The engine: reports and ticks in; scores, alerts and changed state out. No socket, file or wall clock."""

"""One file for each kind of activity: what a vessel did, as a fact to look up and not an alert."""

"""What `wakeline demo` replays."""

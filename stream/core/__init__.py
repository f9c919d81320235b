"""The engine's loop, the state that it keeps, and what it works with."""

"""Where tracks and alerts are kept: Redis, the state folder and the history."""

"""Where the engine's output goes."""

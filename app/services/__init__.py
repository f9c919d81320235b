"""The long-running processes, wired together."""

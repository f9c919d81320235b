"""A track's life, and what is made of it: steps, minutes, habits, segments and a summary."""

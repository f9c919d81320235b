"""The Numba toolkit: declared rows, what compiled code can do with them, and how that code is built and kept."""

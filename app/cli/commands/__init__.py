"""One module for each command. They import the heavy libraries late, to keep `--help` quick."""

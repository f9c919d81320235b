"""The watch console: its history, its picture of the sea, and the web application."""

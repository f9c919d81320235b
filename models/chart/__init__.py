"""What training learned of the water itself, for the rules: where vessels stop, pass close, and keep to one way."""

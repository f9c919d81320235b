"""What every other package needs. It imports none of them."""

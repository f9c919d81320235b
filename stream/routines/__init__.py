"""What officers have said is routine: some kinds of finding, in an area, of a class of ship or of one ship."""

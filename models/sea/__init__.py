"""What is known of the sea with no training: its ports and its shores."""

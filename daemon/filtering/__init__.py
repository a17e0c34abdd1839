"""A verdict for each new message, and the move to Junk."""

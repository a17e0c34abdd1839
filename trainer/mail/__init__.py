"""From bytes to a parsed message."""

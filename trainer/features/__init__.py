"""From a parsed message to feature keys."""

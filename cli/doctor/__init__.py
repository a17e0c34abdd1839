"""`hamkeep doctor`: checking all that the daemon needs."""

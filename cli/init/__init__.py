"""`hamkeep init`: from an address to a config that has been tried."""

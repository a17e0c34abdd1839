"""What hamkeep knows about an account, as plain values."""

"""`hamkeep status`: what each account is doing."""

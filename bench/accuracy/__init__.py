"""hamkeep beside bogofilter, on real and made-up mail. See `__main__` for the checks."""

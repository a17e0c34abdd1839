"""The process: signals, a thread for each account, background jobs, and `run --once`."""

"""Talking to the server. No other code in the daemon imports imapclient."""

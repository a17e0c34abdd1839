"""Keeping the database in step with the server."""

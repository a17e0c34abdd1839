"""`hamkeep login`: signing in with OAuth."""

"""From the bytes of a message to a verdict. Knows no IMAP and no database."""

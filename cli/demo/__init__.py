"""The demo, with the IMAP server and the made-up mail that it plays on."""

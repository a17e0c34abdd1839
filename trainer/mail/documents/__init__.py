"""PDFs and calendars, which a process of its own reads."""

"""The `hamkeep` command: options, questions and output, with no filtering logic."""

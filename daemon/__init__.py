"""Everything about an account: IMAP, state, labels, moves, schedule and report."""

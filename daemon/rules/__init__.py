"""Pure decisions, which need no server, no database and no clock."""

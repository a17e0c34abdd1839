"""`hamkeep report`: the last seven days, shown or sent."""

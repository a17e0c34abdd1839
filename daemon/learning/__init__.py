"""An account's labelled mail, and when and how its model is retrained."""

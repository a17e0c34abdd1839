"""From labelled mail to a model and its threshold."""

"""HTML, CSS and text direction: which text a reader is shown, and in what order."""

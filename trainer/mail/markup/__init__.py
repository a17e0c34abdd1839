"""HTML and CSS: which text a page shows."""

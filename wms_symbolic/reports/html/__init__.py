"""Results as HTML that needs no script and no other file."""

"""Output files, which appear whole and never replace a user's own."""

"""Takes snapshots of a search, starts a search from one, and keeps them in files."""

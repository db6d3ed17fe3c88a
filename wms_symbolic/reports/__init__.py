"""Results as text, JSON, files and diagrams."""

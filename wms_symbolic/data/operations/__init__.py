"""What the built-in operations make of values."""

"""State sets and transition relations as binary decision diagrams."""

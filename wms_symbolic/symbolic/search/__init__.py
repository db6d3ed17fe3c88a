"""Finds the reachable states, and adapts the encoding on the way."""

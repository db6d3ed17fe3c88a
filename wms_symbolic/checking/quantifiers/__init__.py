"""Finds the few values that a quantifier over a large or infinite sort has to try."""

"""Counts the values and nodes of each variable in the states that a search has found."""

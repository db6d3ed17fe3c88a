"""Finds the actions in a model's text that never happen, and why."""

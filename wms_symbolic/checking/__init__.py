"""Verdicts of modal formulas, and their evidence."""

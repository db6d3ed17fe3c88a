"""Verdicts of mu-calculus and linear-time formulas, and the sharing of work among them."""

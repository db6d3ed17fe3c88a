"""Evaluates a term in many states at once, over alternatives under BDD conditions."""

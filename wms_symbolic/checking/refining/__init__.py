"""Weak trace inclusion: the product of a model with the subset automaton of a specification."""

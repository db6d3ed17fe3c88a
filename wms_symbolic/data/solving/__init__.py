"""Looks for the values that no plan can list, once the other variables have theirs."""

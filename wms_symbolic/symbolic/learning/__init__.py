"""Finds the steps of each agent on the local states that are reached, and joins them."""

"""Applies relations to sets of states."""

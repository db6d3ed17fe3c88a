"""Brings a formula into the normal form on which the checker works."""

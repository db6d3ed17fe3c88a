"""Turns terms, maps and plans into Python functions."""

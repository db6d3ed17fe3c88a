"""Reads actions, processes and formulas, once all data is declared."""

"""Whole runs, measured: beside mCRL2's tools, or over a grid of constants."""

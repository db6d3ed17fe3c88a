"""Runs programs, and this tool itself, as processes under limits."""

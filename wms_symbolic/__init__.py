"""Symbolic reachability and model checking for mCRL2."""

"""Decides mu-calculus formulas by their games, and finds and explains their evidence."""

"""Builds the parity game of a formula on sets of states, and solves it."""

"""Reads values, ranks and explicit transitions out of the diagrams of a state space."""

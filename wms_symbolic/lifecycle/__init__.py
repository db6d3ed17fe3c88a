"""The changes that the value of one expression goes through in a state space."""

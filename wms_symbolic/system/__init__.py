"""What the search and its users share: the protocol of a state space, work and limits."""

"""Fair cycles in the product of a small graph and a state space, and short lassos through them."""

"""A model over a grid of constants, with a file from which the sweep can go on."""

"""The two ways of `simulate`: a random run, and the dialogue on a terminal."""

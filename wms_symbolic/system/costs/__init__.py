"""What a search has cost, by the variables, summands and rules of the model."""

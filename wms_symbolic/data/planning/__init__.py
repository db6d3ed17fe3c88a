"""Works out from a guard alone how to list the values that satisfy it."""

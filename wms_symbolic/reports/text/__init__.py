"""Results as text, in the model's own names."""

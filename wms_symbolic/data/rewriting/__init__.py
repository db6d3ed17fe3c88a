"""Applies the model's equations: interprets terms and simplifies them."""

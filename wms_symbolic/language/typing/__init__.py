"""Gives the data of a model its sorts: declarations, terms and equations."""

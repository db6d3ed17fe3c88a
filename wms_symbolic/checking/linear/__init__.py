"""Decides linear-time formulas, by a search for fair runs of the model beside a tester."""

"""Values, and the evaluation of data terms."""

"""The parts of a state as users name and see them: expressions, Python values, whole states."""

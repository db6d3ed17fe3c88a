"""Sets of states to and from other libraries: `dd` and SymPy."""

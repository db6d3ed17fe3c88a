"""How values and stuck terms are held and printed, and which values each sort has."""

"""How a rule is computed: the order in which its ports are asked, and their compiled summands."""

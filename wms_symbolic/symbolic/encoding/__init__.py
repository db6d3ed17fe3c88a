"""How states and steps are held in BDD variables."""

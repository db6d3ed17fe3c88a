"""`Simulation`, and the choices that it offers."""

"""Agents, their synchronisation, and the explicit stepper."""

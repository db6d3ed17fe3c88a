"""A short walk with the stepper, which shows how the tables around a hub are used."""

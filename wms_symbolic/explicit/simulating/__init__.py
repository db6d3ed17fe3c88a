"""One run of a model, built step by step: its choices, random steps, and steps by label."""

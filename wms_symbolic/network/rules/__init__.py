"""From the operators around the agents to the rules by which they step together."""

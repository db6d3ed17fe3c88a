"""From process equations to agents: control points, variables and summands."""

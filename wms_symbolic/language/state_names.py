"""The names by which terms speak of a state, in `where` and in the `val(...)` of a state formula.

Store.table     an agent's variable or constant parameter
table           the same, if nothing else has that name
Store@Point     whether the agent is at that control point
Pilot_1.job     also where that agent is called `Pilot`, since it is the only one
Pilot(p).job    that of the agent that starts with this first argument, and so `Pilot(p)@Point`
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.terms import (
    NAT,
    Term,
    Variable,
)


class AgentNames(NamedTuple):
    """`variables` are called `Agent.x`. The last of them are constants, and have `values`."""

    name: str
    points: Sequence[str]
    variables: Sequence[Variable]
    values: Sequence[Term]
    full_name: str = ""
    process: str = ""
    arguments: Sequence[Term] = ()


class StateNames:
    """`variables` are by their full names. Each has a constant's value or a place in the state.

    A place is an agent's number and an index in its local state. `parameters` are the names of
    those of all processes, also of those that no agent has kept.
    """

    def __init__(self, agents: Sequence[AgentNames] = (), parameters: Iterable[str] = ()) -> None:
        self.agents = {agent.name: agent for agent in agents}
        self.processes = grouped(agents, lambda agent: agent.process)
        self.variables: dict[str, Variable] = {}
        self.bare: dict[str, list[Variable]] = {}
        self.places: dict[Variable, tuple[int, int]] = {}
        self.constants: dict[Variable, Term] = {}
        for number, (name, _, variables, values, *_) in enumerate(agents):
            changing = len(variables) - len(values)
            held = [Variable(f"{name}@", NAT), *variables[:changing]]
            self.places |= {variable: (number, index) for index, variable in enumerate(held)}
            self.constants |= zip(variables[changing:], values, strict=True)
            for variable in variables:
                self.variables[variable.name] = variable
                self.bare.setdefault(variable.name.partition(".")[2], []).append(variable)
        self.dropped = frozenset(parameters) - self.bare.keys()

    def meant(self, name: str) -> str:
        """The only agent whose full name starts so: `Pilot_1` may be `Pilot`, called with 1."""
        if name in self.agents or "_" not in name:
            return name
        found = [a.name for a in self.agents.values() if f"{a.full_name}_".startswith(f"{name}_")]
        return found[0] if len(found) == 1 else name

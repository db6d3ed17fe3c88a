"""Single states as users see them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial

from wms_symbolic.api.states.python_values import FrozenMap, PythonValue, to_python
from wms_symbolic.errors import InputError
from wms_symbolic.network import parts as model
from wms_symbolic.network.network import Network

_REMEMBERED = 1 << 12  # local states, of all agents together


class State(FrozenMap):
    """A mapping from each agent's name to its control point, and from `Agent.x` to that value.

    A variable that is not in use at its agent's control point is None.
    """

    __slots__ = ("_locals", "_network")

    def __init__(
        self, entries: Mapping[str, PythonValue], network: Network, state: model.State
    ) -> None:
        super().__init__(entries)
        self._network = network
        self._locals = state

    def __eq__(self, other: object) -> bool:
        # mCRL2 tells some equal sets apart by their form, and Python's values do not.
        if isinstance(other, State) and other._network is self._network:
            return self._locals == other._locals
        return super().__eq__(other)

    __hash__ = FrozenMap.__hash__


def shown_states(network: Network, states: Iterable[model.State]) -> Iterator[State]:
    entries_of = lru_cache(_REMEMBERED)(partial(_entries, network))
    for state in states:
        entries: dict[str, PythonValue] = {}
        for agent, local in enumerate(state):
            entries.update(entries_of(agent, local))
        yield State(entries, network, state)


def plain_state(network: Network, state: object) -> model.State:
    if not isinstance(state, State):
        hint = "states come from iterating over a set, or from its `sample`"
        raise InputError(f"expected a state, not a {type(state).__name__}", hint=hint)
    if state._network is not network:
        raise InputError("the state is of another model", hint="each `load` makes a new one")
    return state._locals


def _entries(network: Network, index: int, local: model.Local) -> dict[str, PythonValue]:
    agent = network.agents[index]
    entries = {agent.name: agent.points[local[0]].name}
    for variable, value in zip(agent.qualified, local[1:], strict=False):
        entries[variable.name] = to_python(network.evaluator, value, variable.sort)
    return entries

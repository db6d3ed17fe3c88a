"""Finds the actions that a model mentions but, with its present constants, never reaches."""

from collections.abc import Sequence
from itertools import chain

from wms_symbolic.language.trees.processes import (
    Call,
    Entry,
    MultiAction,
    Operator,
    Signature,
    Specification,
    subprocesses,
)
from wms_symbolic.network.parts import Agent


def switched_off(specification: Specification, agents: Sequence[Agent]) -> set[str]:
    """The names in the processes that `init` calls which no agent has, and what they can become."""
    names: set[str] = set()
    entries: list[Entry] = []
    called: set[Signature] = set()
    bodies = [specification.initial]
    for process in chain.from_iterable(map(subprocesses, bodies)):  # the list grows meanwhile
        match process:
            case MultiAction(actions):
                names.update(action.signature.name for action in actions)
            case Call(signature) if signature not in called:
                called.add(signature)
                bodies.append(specification.processes[signature].body)
            case Operator():
                entries += process.entries
    for agent in agents:
        names.difference_update(a.signature.name for s in agent.summands for a in s.actions)
    while True:
        results = {e.result for e in entries if e.result and not names.isdisjoint(e.names)}
        if results <= names:
            return names
        names |= results

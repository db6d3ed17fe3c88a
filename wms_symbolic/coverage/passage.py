"""Follows a multi-action outwards through the operators around it.

In `allow({c}, comm({s | r -> c}, P || Q))`, P's `s` gets out only with an `r`, and its `t` never.
"""

from collections.abc import Iterator
from typing import NamedTuple

from wms_symbolic.coverage.text_flow import Operators
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import Entry, MultiAction, Operator
from wms_symbolic.network.parts import Scope
from wms_symbolic.network.rules.demands import Allowing, Communicating, Demand, Names, Relabelling

_DEEPEST = 64  # operators within which partners are sought; only recursion nests more


class Meeting(NamedTuple):
    """An entry of a `comm` or an `allow` in which an action can join others, by this name.

    `outer` are the operators further out.
    """

    operator: Operator
    entry: Entry
    name: str
    outer: Operators


class Removal(NamedTuple):
    """An operator that drops a multi-action, and the names that its actions may have there."""

    operator: Operator
    names: list[str]
    meetings: list[Meeting]
    outer: Operators


def names_of(occurrence: MultiAction) -> Names:
    return tuple(sorted([action.signature.name for action in occurrence.actions]))


class _Around(NamedTuple):
    """An operator of the network's scope, with what it and those further out let through."""

    operator: Operator
    demand: Demand
    outer: "_Around | None"


class Passage:
    def __init__(self, scope: Scope) -> None:
        self._demands: dict[tuple[Position, ...], Demand] = {}
        self._entries: dict[Position, dict[str, list[Entry]]] = {}
        self._around: dict[int, _Around | None] = {}
        pending: list[tuple[Scope, _Around | None]] = [(scope, None)]
        for (operator, parts), around in pending:  # the list grows while it is read
            if operator:
                demand = _inside(operator, around.demand if around else Demand())
                around = _Around(operator, demand, around)
            pending += [(part, around) for part in parts if isinstance(part, Scope)]
            self._around.update({part: around for part in parts if isinstance(part, int)})

    def lets_out(self, names: Names, agent: int) -> bool:
        """As `admits`, for the operators around an agent."""
        around = self._around[agent]
        return around is None or around.demand.admits(names)

    def around(self, agent: int) -> Operators:
        """Of those, only the innermost if they are very many."""
        found: list[Operator] = []
        around = self._around[agent]
        while around and len(found) < _DEEPEST:
            found.append(around.operator)
            around = around.outer
        return tuple(found)

    def admits(self, names: Names, operators: Operators) -> bool:
        """False only if no step can have these actions."""
        return self._demand(operators).admits(names)

    def removal(self, names: Names, operators: Operators) -> Removal | None:
        """By the innermost operator after which nothing is left of the multi-action."""
        if self.admits(names, operators):
            return None
        count = next(n for n in range(len(operators) + 1) if not self.admits(names, operators[:n]))
        inner = operators[: count - 1]
        ways = [list(self._ways(name, inner)) for name in dict.fromkeys(names)]
        forms = dict.fromkeys(form for own in ways for form in own if isinstance(form, str))
        meetings = [way for own in ways for way in own if isinstance(way, Meeting)]
        return Removal(operators[count - 1], list(forms), meetings, operators[count:])

    def meetings(self, name: str, operators: Operators) -> list[Meeting]:
        return [way for way in self._ways(name, operators) if isinstance(way, Meeting)]

    def entries(self, operator: Operator, name: str) -> list[Entry]:
        """Those that have this name on their left."""
        if operator.at not in self._entries:
            found: dict[str, list[Entry]] = {}
            for entry in operator.entries:
                for own in dict.fromkeys(entry.names):
                    found.setdefault(own, []).append(entry)
            self._entries[operator.at] = found
        return self._entries[operator.at].get(name, [])

    def _ways(self, name: str, operators: Operators) -> Iterator[Meeting | str]:
        """The meetings of an action or of what it becomes, and then its names at the outside."""
        forms = [name]
        for depth, operator in enumerate(operators, 1):
            kept: list[str] = []
            for form in forms:
                entries = self.entries(operator, form)
                shared = [entry for entry in entries if len(entry.names) > 1]
                yield from (Meeting(operator, e, form, operators[depth:]) for e in shared)
                if operator.kind == "comm" or bool(entries) == (operator.kind == "allow"):
                    kept.append(form)
                kept += [entry.result for entry in entries if entry.result]
            forms = list(dict.fromkeys(kept))
        yield from forms

    def _demand(self, operators: Operators) -> Demand:
        key = tuple([operator.at for operator in operators])
        if key not in self._demands:
            outer = self._demand(operators[1:]) if operators else Demand()
            self._demands[key] = _inside(operators[0], outer) if operators else outer
        return self._demands[key]


def _inside(operator: Operator, outer: Demand) -> Demand:
    if operator.kind == "allow":
        return Allowing(operator.entries, outer)
    if operator.kind == "comm":
        return Communicating(operator.entries, outer)
    return Relabelling(operator, outer)

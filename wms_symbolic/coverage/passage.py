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


def agent_operators(scope: Scope) -> dict[int, Operators]:
    found: dict[int, Operators] = {}
    pending: list[tuple[Scope, Operators]] = [(scope, ())]
    for (operator, parts), outer in pending:  # the list grows while it is read
        operators = (operator, *outer) if operator else outer
        pending += [(part, operators) for part in parts if isinstance(part, Scope)]
        found.update({part: operators for part in parts if isinstance(part, int)})
    return found


class Passage:
    def __init__(self) -> None:
        self._demands: dict[tuple[Position, ...], Demand] = {}
        self._entries: dict[Position, dict[str, list[Entry]]] = {}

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
            demand = Demand()
            if operators:
                operator, outer = operators[0], self._demand(operators[1:])
                if operator.kind == "allow":
                    demand = Allowing(operator.entries, outer)
                elif operator.kind == "comm":
                    demand = Communicating(operator.entries, outer)
                else:
                    demand = Relabelling(operator, outer)
            self._demands[key] = demand
        return self._demands[key]

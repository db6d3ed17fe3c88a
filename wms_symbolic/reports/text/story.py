"""Steps told in the model's own names.

A step becomes a line like `2. Counter: up`, and below it each change, like `Counter.n: 1 -> 2`.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from wms_symbolic.caches import Cache
from wms_symbolic.explicit.firing import Changes
from wms_symbolic.explicit.stepper import Move
from wms_symbolic.network.labels import action_text, label_text
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Local
from wms_symbolic.reports.text.differences import Difference, differences

_Heading: TypeAlias = tuple[str, tuple[str, ...], tuple[str, ...]]

_REMEMBERED = 1 << 14
_WIDTH = 100
_LEGIBLE = 72  # characters of two values, past which the eye no longer finds their difference


class Change(NamedTuple):
    """A variable gets a new value, as mCRL2 text. `before` is None if it had none.

    Of a long value, each part that differs is a change, with a `variable` like `table[0].state`.
    """

    agent: str
    variable: str
    before: str | None
    after: str

    def __str__(self) -> str:
        was = " =" if self.before is None else f": {self.before} ->"
        return f"{self.agent}.{self.variable}{was} {self.after}"


class Event(NamedTuple):
    """A step: its label, the actions that `hide` took out of that, who moves and what changes."""

    label: str
    hidden: tuple[str, ...]
    agents: tuple[str, ...]
    changes: tuple[Change, ...]

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "changes": [change._asdict() for change in self.changes]}


class Teller:
    """Makes the events of one network. A step that comes again costs only a look-up."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._headings: Cache[tuple[Label, Label, tuple[int, ...]], _Heading] = Cache(_REMEMBERED)
        self._changes: Cache[tuple[int, Local, Local], tuple[Change, ...]] = Cache(_REMEMBERED)

    def event(self, move: Move, before: Changes) -> Event:
        """`before` has the local states that the move replaces."""
        network, changes = self._network, tuple[Change, ...]()
        for (agent, source), (_, target) in zip(before, move.changes, strict=True):
            if (own := self._changes.get(key := (agent, source, target))) is None:
                own = self._changes.keep(key, tuple(_changes(network, *key)))
            changes += own
        parts = move.label, move.hidden, tuple([agent for agent, _ in before])
        told = self._headings.get(parts) or self._headings.keep(parts, self._heading(*parts))
        return Event(*told, changes)

    def _heading(self, label: Label, hidden: Label, agents: tuple[int, ...]) -> _Heading:
        network = self._network
        return (
            label_text(label, network.evaluator),
            tuple([action_text(*action, network.evaluator) for action in hidden]),
            tuple([network.agents[agent].name for agent in agents]),
        )


def heading(label: str, hidden: Sequence[str], agents: Sequence[str]) -> str:
    return f"{', '.join(agents)}: {label}" + (f"  (hidden: {'|'.join(hidden)})" if hidden else "")


def story(steps: Sequence[Event], first: int = 1) -> Iterator[str]:
    """The lines of the steps, numbered from `first`."""
    for number, step in enumerate(steps, first):
        yield f"{number:>4}. {heading(step.label, step.hidden, step.agents)}"
        for change in step.changes:
            yield from _change_lines(change)


def _changes(network: Network, index: int, source: Local, target: Local) -> Iterator[Change]:
    """A variable that merely goes out of use is no change."""
    agent, text = network.agents[index], network.evaluator.text
    for name, variable, before, after in zip(
        agent.names, agent.variables, source[1:], target[1:], strict=True
    ):
        if after is not None and after != before:
            was = None if before is None else text(before, variable.sort)
            now = text(after, variable.sort)
            if len(was or "") + len(now) <= _LEGIBLE:
                yield Change(agent.name, name, was, now)
                continue
            for part in differences(
                network.evaluator, Difference(name, variable.sort, before, after)
            ):
                was = None if part.before is None else text(part.before, part.sort)
                yield Change(agent.name, part.path, was, text(part.after, part.sort))


def _change_lines(change: Change) -> list[str]:
    line = f"        {change}"
    if change.before is None or len(line) <= _WIDTH:
        return [line]
    name = f"        {change.agent}.{change.variable}"
    return [f"{name}: {change.before}", f"{'->':>{len(name) + 1}} {change.after}"]

"""Steps told in the model's own names.

A step becomes a line like `2. Counter: up`, and below it each change, like `Counter.n: 1 -> 2`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from wms_symbolic.network.labels import action_text, label_text
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, Step
from wms_symbolic.reports.text.differences import Difference, differences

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


class Event(NamedTuple):
    """A step: its label, the actions that `hide` took out of that, who moves and what changes."""

    label: str
    hidden: tuple[str, ...]
    agents: tuple[str, ...]
    changes: tuple[Change, ...]

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "changes": [change._asdict() for change in self.changes]}


def events(network: Network, steps: Iterable[Step]) -> Iterator[Event]:
    for step in steps:
        yield Event(
            label_text(step.label, network.evaluator),
            tuple(action_text(*action, network.evaluator) for action in step.hidden),
            tuple(network.agents[agent].name for agent in step.agents),
            tuple(
                change
                for agent in step.agents
                for change in _changes(network, agent, step.source[agent], step.target[agent])
            ),
        )


def story(steps: Sequence[Event], first: int = 1) -> Iterator[str]:
    """The lines of the steps, numbered from `first`."""
    for number, step in enumerate(steps, first):
        hidden = f"  (hidden: {'|'.join(step.hidden)})" if step.hidden else ""
        yield f"{number:>4}. {', '.join(step.agents)}: {step.label}{hidden}"
        for change in step.changes:
            yield from _change_lines(change)


def _changes(network: Network, index: int, source: Local, target: Local) -> Iterator[Change]:
    """A variable that merely goes out of use is no change."""
    agent, text = network.agents[index], network.evaluator.text

    def told(part: Difference) -> Change:
        was = None if part.before is None else text(part.before, part.sort)
        return Change(agent.name, part.path, was, text(part.after, part.sort))

    for name, variable, before, after in zip(
        agent.names, agent.variables, source[1:], target[1:], strict=True
    ):
        if after is not None and after != before:
            whole = Difference(name, variable.sort, before, after)
            change = told(whole)
            if len(change.before or "") + len(change.after) <= _LEGIBLE:
                yield change
            else:
                yield from map(told, differences(network.evaluator, whole))


def _change_lines(change: Change) -> list[str]:
    name = f"        {change.agent}.{change.variable}"
    if change.before is None:
        return [f"{name} = {change.after}"]
    line = f"{name}: {change.before} -> {change.after}"
    if len(line) <= _WIDTH:
        return [line]
    return [f"{name}: {change.before}", f"{'->':>{len(name) + 1}} {change.after}"]

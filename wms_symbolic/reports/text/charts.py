"""The lifecycle of a value as a *chart*: its values and changes by name; and the chart's text."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from wms_symbolic.lifecycle.changes import Cause
from wms_symbolic.lifecycle.permissions import NO_VALUE
from wms_symbolic.reports.text.story import Event, story
from wms_symbolic.reports.wording import counted, table

Ends: TypeAlias = tuple[str | None, str | None]
Stories: TypeAlias = Mapping[Ends, Sequence[Event]]


class Edge(NamedTuple):
    """A change that happens. `permitted` is None if there is no table to judge it by."""

    before: str | None
    after: str | None
    causes: tuple[Cause, ...]
    permitted: bool | None

    @property
    def ends(self) -> Ends:
        return self.before, self.after


@dataclass(frozen=True, repr=False)
class Chart:
    """Values are mCRL2 text, and None stands for all states where the expression has no value.

    `unused` has the permitted changes that never happen, and is None if there is no table.
    """

    expression: str
    initial: str | None
    values: tuple[str | None, ...]
    changes: tuple[Edge, ...]
    unused: tuple[Ends, ...] | None

    @property
    def violations(self) -> tuple[Edge, ...]:
        """The changes that happen, and that the table does not permit."""
        return tuple(edge for edge in self.changes if edge.permitted is False)

    @cached_property
    def partners(self) -> tuple[str, ...]:
        """The agents, such as a shared store, that join other agents in every change."""
        teams = {cause.agents for edge in self.changes for cause in edge.causes}
        common = [a for a in min(teams, default=()) if all(a in team for team in teams)]
        return tuple(common) if all(len(team) > len(common) for team in teams) else ()


def value_name(value: str | None) -> str:
    return NO_VALUE if value is None else value


def arrow(ends: Ends) -> str:
    return " -> ".join(map(value_name, ends))


def movers(chart: Chart, cause: Cause) -> str:
    return " + ".join(agent for agent in cause.agents if agent not in chart.partners)


def action_name(cause: Cause) -> str:
    """A silent step is known by what was hidden."""
    hidden = f" ({'|'.join(cause.hidden)})" if cause.hidden else ""
    return "|".join(cause.actions) or f"tau{hidden}"


def causes_text(chart: Chart, edge: Edge) -> str:
    by_action: dict[str, dict[str, None]] = {}
    for cause in edge.causes:
        by_action.setdefault(action_name(cause), {})[movers(chart, cause)] = None
    return "; ".join(f"{action} by {', '.join(teams)}" for action, teams in by_action.items())


def summary(chart: Chart) -> str:
    return f"{chart.expression}: {size(chart)}"


def size(chart: Chart) -> str:
    values = counted(sum(value is not None for value in chart.values), "value")
    text = f"{values}, {counted(len(chart.changes), 'change')}"
    if chart.unused is None:
        return text
    wrong = len(chart.violations)
    return f"{text}, {wrong:,} not permitted" if wrong else f"{text}, all permitted"


def remarks(chart: Chart, explains_sign: bool = True) -> Iterator[str]:
    """What a reader needs to know before the changes, such as the sign for no value."""
    if chart.initial is None:
        yield f"At first it has no value{f', which is shown as {NO_VALUE}' * explains_sign}."
    else:
        yield f"At first it is {chart.initial}."
        if None in chart.values and explains_sign:
            yield f"Where it has no value, that is shown as {NO_VALUE}."
    if chart.partners:
        yield f"Every change is a step together with {' and '.join(chart.partners)}."


def table_lines(
    changes: Iterable[Ends], name: Callable[[str | None], str] = value_name
) -> list[str]:
    """In the form of a table of permitted changes."""
    targets: dict[str | None, list[str]] = {}
    for before, after in changes:
        targets.setdefault(before, []).append(name(after))
    return [f"{name(before)} -> {', '.join(names)}" for before, names in targets.items()]


def chart_text(chart: Chart, stories: Stories) -> str:
    lines = [summary(chart), *(f"  {remark}" for remark in remarks(chart))]
    if chart.changes:
        marked = bool(chart.violations)
        rows = [
            ["NOT PERMITTED" if edge.permitted is False else ""] * marked
            + [value_name(edge.before), f"-> {value_name(edge.after)}", causes_text(chart, edge)]
            for edge in chart.changes
        ]
        lines += ["", *table(rows)]
    for ends, steps in stories.items():
        heading = (
            f"{arrow(ends)} is not permitted. A shortest trace, {counted(len(steps), 'step')}:"
        )
        lines += ["", heading, *story(steps)]
    if chart.unused:
        lines += ["", f"Permitted, but never happening ({len(chart.unused):,}):"]
        lines += [f"  {line}" for line in table_lines(chart.unused)]
    return "\n".join([*lines, "", summary(chart)] if stories else lines)

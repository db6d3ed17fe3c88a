"""The profile of a search: what `info --profile` shows, as text and as JSON."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf
from typing import NamedTuple

from wms_symbolic.errors import Position
from wms_symbolic.reports.profiles.diagnosis import percent, verdict
from wms_symbolic.reports.profiles.excerpts import declaration_text, summand_text
from wms_symbolic.reports.profiles.rankings import (
    RuleCost,
    SummandCost,
    VariableCost,
    Work,
    costs,
    ranked_variables,
)
from wms_symbolic.reports.wording import counted, digits, readable, table
from wms_symbolic.symbolic.searched_space import SearchedSpace

_ROWS = 5  # of each table, unless all are asked for
_IGNORED = 3  # variables that are ignored in turn, of those with the most values and the most nodes
_POSITIONS = 3  # of a rule's summands
_KINDS = (  # as in `Work`
    "rows",
    "guarded evaluation",
    "sums and maps",
    "images",
    "listing",
    "new values",
    "rounds",
    "ordering",
    "other",
)


class Profile(NamedTuple):
    """What a search has cost so far. `variables`, `summands` and `rules` have the costliest first.

    `nodes` is None if the states are listed. `verdict` says in a sentence or two what stands out.
    """

    verdict: str
    states: int
    complete: bool
    nodes: int | None
    work: Work
    variables: tuple[VariableCost, ...]
    summands: tuple[SummandCost, ...]
    rules: tuple[RuleCost, ...]

    def __repr__(self) -> str:
        return self.text()

    def text(self, full: bool = False) -> str:
        """Unless `full`, each table has only its first rows."""
        by_nodes = sorted((v for v in self.variables if v.nodes), key=lambda v: -(v.nodes or 0))
        by_values = [cost for cost in self.variables if not cost.is_point]
        tables = {
            "Variables with the most values": self._values(by_values),
            "Variables with the most nodes": self._nodes(by_nodes),
            "Summands that took the most work": self._summands(),
            "Rules whose images took the most work": self._rules(),
        }
        lines = [self.verdict, "", *self._summary()]
        for heading, rows in tables.items():
            shown = [row for _, row in zip(range(1 + _ROWS), rows, strict=False)]
            rest = list(rows)
            if shown[1:]:
                lines += ["", heading, *_table(shown + rest if full else shown)]
                lines += [f"  and {len(rest):,} more"] if rest and not full else []
        return "\n".join(lines).lstrip()

    def as_json(self) -> dict[str, object]:
        return {
            **self._asdict(),
            "work": {"total": sum(self.work), **self.work._asdict()},
            "variables": [
                {"name": v.name, **_placed(v.at), "text": _declaration(v)}
                | {"control_point": v.is_point, "agents": len(v.places)}
                | {key: getattr(v, key) for key in v._fields[v._fields.index("values") :]}
                for v in self.variables
            ],
            "summands": [
                {**_placed(s.at), "text": summand_text(s.at), "agents": s.agents, "work": s.work}
                | {"rows": s.rows, "guarded": s.guarded, "data": s.data}
                for s in self.summands
            ],
            "rules": [
                {**r._asdict(), **_placed(r.summands[0]), "summands": [*map(_placed, r.summands)]}
                for r in self.rules
            ],
        }

    def _summary(self) -> list[str]:
        states = digits(self.states)
        kinds = sorted(zip(self.work, _KINDS, strict=True), key=lambda kind: -kind[0])
        shares = [f"{name} {self._share(work)}" for work, name in kinds if work]
        held = f"in {counted(self.nodes, 'BDD node')}" if self.nodes else "listed one by one"
        return [
            f"number of states {f'= {states}' if self.complete else f'>= {states} (incomplete)'}"
            f", {held}",
            f"work {sum(self.work):,}" + (f": {', '.join(shares)}" if shares else ""),
        ]

    def _values(self, variables: Sequence[VariableCost]) -> Iterator[Sequence[str]]:
        yield "position", ">values", "", ">states without", "variable", "source"
        for v in variables:
            growth = "growing" if v.growing else ""
            yield _short(v.at), readable(v.values), growth, _figure(v.states_without), *_named(v)

    def _nodes(self, variables: Sequence[VariableCost]) -> Iterator[Sequence[str]]:
        yield "position", ">nodes", ">share", ">nodes without", "variable", "source"
        for v in variables:
            share = percent((v.nodes or 0) / (self.nodes or 1))
            yield _short(v.at), _figure(v.nodes), share, _figure(v.nodes_without), *_named(v)

    def _summands(self) -> Iterator[Sequence[str]]:
        yield "position", ">work", ">share", "mostly", ">agents", "source"
        for s in self.summands:
            _, kind = max(zip((s.rows, s.guarded, s.data), _KINDS, strict=False))
            figures = f"{s.work:,}", self._share(s.work), kind, f"{s.agents:,}"
            yield _short(s.at), *figures, summand_text(s.at)

    def _rules(self) -> Iterator[Sequence[str]]:
        yield "position", ">work", ">share", "actions", ">rules", "source"
        for r in self.rules:
            where = " ".join(map(_short, r.summands[:_POSITIONS]))
            where += " ..." if r.summands[_POSITIONS:] else ""
            figures = f"{r.work:,}", self._share(r.work), r.actions, f"{r.rules:,}"
            yield where, *figures, summand_text(r.summands[0])

    def _share(self, work: int) -> str:
        return percent(work / max(sum(self.work), 1))


def profile(space: SearchedSpace) -> Profile:
    """It explores nothing, and changes nothing in how the search goes on."""
    figures, census = space.figures(), space.census
    values, states, size = figures.values(), figures.found(), figures.size()
    is_small = (size or 0) <= space.meter.tuning.profile_nodes
    nodes = figures.nodes(inf) if is_small else {}
    met = space.values_met(0)  # as the census counts them, which may be more
    met = {place: max(count, met.get(place, 0)) for place, count in values.items() if place[1]}
    grows = partial(census.grows, met)
    if space.complete:  # perhaps from a file, without a search
        census.close()
    else:
        census.record(met)
    variables = ranked_variables(space.network, space.meter, values, nodes, grows)
    named = [cost for cost in variables if not cost.is_point and cost.values > 1]
    by_nodes = sorted((cost for cost in named if cost.nodes), key=lambda cost: -(cost.nodes or 0))
    ignored = dict.fromkeys(named[:_IGNORED] + by_nodes[:_IGNORED])
    left = {cost: figures.without(cost.places) for cost in ignored if is_small}
    variables = tuple(
        v._replace(states_without=left[v][0], nodes_without=left[v][1]) if v in left else v
        for v in variables
    )
    found = costs(space.network, space.meter, variables)
    said = verdict(found, states, size, space.complete)
    return Profile(said, states, space.complete, size, *found)


def _table(rows: Sequence[Sequence[str]]) -> list[str]:
    """A column whose head starts with `>` is set right. One without any cell is left out."""
    columns = []
    for head, *cells in zip(*rows, strict=True):
        width = max(map(len, [head[1:], *cells])) if head.startswith(">") else 0
        if any(cells):
            columns.append([cell.rjust(width) for cell in (head.removeprefix(">"), *cells)])
    return table(zip(*columns, strict=True))


def _figure(number: int | None) -> str:
    return "" if number is None else readable(number)


def _named(cost: VariableCost) -> tuple[str, str]:
    others = f" (1 of {len(cost.places):,})" if cost.places[1:] else ""
    return cost.name + others, _declaration(cost)


def _declaration(cost: VariableCost) -> str:
    return "(control point)" if cost.is_point else declaration_text(cost.at)


def _short(at: Position) -> str:
    return f"{at.line}:{at.column}"


def _placed(at: Position) -> dict[str, object]:
    return {"file": at.source.name, "line": at.line, "column": at.column}

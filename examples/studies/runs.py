"""What both studies ask of the tool, and the tables that they have in common.

runs = Runs(EXAMPLES / "wmagent" / "wmagent.mcrl2")
verdict(runs.result("no-deadlock", {"atomic": False}))    # "fails in 11"
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from wms_symbolic import StateSpace, load

EXAMPLES = Path(__file__).parents[1]


class Picture(NamedTuple):
    """The docs keep a digest of `source`, since versions of Graphviz draw one graph differently."""

    source: str
    draw: Callable[[], str]


class Study(NamedTuple):
    """Each part is made from a `Runs`: the text of a table, or a `Picture` if it ends in `.svg`."""

    model: Path
    parts: dict[str, Callable]
    slow: tuple[str, ...] = ()


class Runs:
    """Answers about one model under any constants. Only the latest state space is kept."""

    def __init__(self, model):
        self.model = model
        self.properties = {file.stem: file for file in sorted(model.parent.glob("properties/*"))}
        self._latest = None, None
        self._answers = {}

    def space(self, constants):
        """It is explored only as far as the questions need."""
        if self._latest[0] != constants:
            self._latest = constants, StateSpace(load(self.model, constants))
        return self._latest[1]

    def count(self, constants):
        return self._once("count", constants, lambda space: space.states.count())

    def result(self, name, constants):
        return self._once(name, constants, lambda space: space.check(self.properties[name]))

    def lifecycle(self, expression, constants):
        allowed = self.model.with_name("allowed.txt")
        return self._once(
            expression, constants, lambda space: space.lifecycle(expression, allowed, traces=False)
        )

    def _once(self, question, constants, answer):
        key = question, frozenset(constants.items())
        if key not in self._answers:
            self._answers[key] = answer(self.space(constants))
        return self._answers[key]


def markdown(heads, rows):
    lines = [heads, ["---"] * len(heads), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def quoted(names):
    return ", ".join(f"`{name}`" for name in names)


def verdict(result):
    """A lasso need not be a shortest one, so its length is not told."""
    if result.holds is None:
        return "no answer"
    if not result.holds and result.loop:
        return "fails in a loop"
    return "holds" if result.holds else f"fails in {len(result.trace)}"


def verdict_table(runs, columns, names=None):
    """`columns` has the constants under each heading. The rows are `names`, or all properties."""
    names = names or list(runs.properties)
    cells = [[verdict(runs.result(name, each)) for name in names] for each in columns.values()]
    return markdown(["Property", *columns], zip([f"`{n}`" for n in names], *cells, strict=True))


def lifecycle_table(runs, expression, columns):
    def column(constants):
        found = runs.lifecycle(expression, constants)
        figures = runs.count(constants), *map(len, (found.changes, found.violations, found.unused))
        return [f"{figure:,}" for figure in figures]

    rows = "States", "Changes", "Not permitted", "Permitted, never happening"
    return markdown(["", *columns], zip(rows, *map(column, columns.values()), strict=True))


def coverage_table(runs, purposes):
    """Lists each step that is ever missing under the first (constants, purpose) that has it."""
    found = [runs.space(constants).coverage().never for constants, _ in purposes]
    never = [{(step.line, step.column): step.action for step in each} for each in found]
    left = dict(sorted(item for each in never for item in each.items()))
    rows = []
    for (constants, purpose), absent in zip(purposes, never, strict=True):
        actions = [left.pop(place) for place in list(left) if place not in absent]
        names = dict.fromkeys(re.sub("^(do|db)_", "", action) for action in actions)
        needs = (
            f"{k}={str(v).lower() if isinstance(v, bool) else v}" for k, v in constants.items()
        )
        rows.append([quoted(names), quoted(needs), purpose])
    if left:
        raise AssertionError(f"these steps happen with none of the constants: {left}")
    return markdown(["Steps", "Happen with", "Why"], rows)


def lifecycle_picture(runs, expression, constants):
    found = runs.lifecycle(expression, constants)
    if found.is_dense:
        return own_picture(found)
    return Picture(found.dot(), lambda: found.svg("graph"))


def own_picture(found):
    """Of a result, a trace or a dense lifecycle, which the tool draws without Graphviz."""
    svg = found.svg()
    return Picture(svg, lambda: svg)

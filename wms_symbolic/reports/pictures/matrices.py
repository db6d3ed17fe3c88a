"""A lifecycle as a matrix, with a row for each old value and a column for each new one.

A dot is a change that happens, a cross one that is not permitted, and a ring a permitted one that
never happens. It stays legible where arrows do not.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import TypeAlias

from wms_symbolic.errors import InputError
from wms_symbolic.reports.pictures.canvas import (
    LEADING,
    LETTER,
    MARGIN,
    Picture,
    box,
    extent,
    lines_at,
    plain,
    text_at,
    wrapped,
)
from wms_symbolic.reports.text.charts import Chart, arrow, causes_text, size, summary
from wms_symbolic.reports.wording import counted

_Name: TypeAlias = str | None

MOST_VALUES = 200
NOTHING = "no value"
_CELL = 22
_LONGEST_HEAD = 24  # characters; with a longer name, the columns go by the numbers of the rows
_LONGEST_ROW = 48
_NARROWEST = 330
_HAPPENS = '<circle class="solid right" r="5.5"/>'
_WRONG = '<path class="link wrong" d="M-4.5-4.5l9 9m0-9l-9 9"/>'
_UNUSED = '<circle class="ring faint" r="4.5"/>'


def matrix(chart: Chart) -> Picture:
    """Raises InputError for more than MOST_VALUES values."""
    if len(chart.values) > MOST_VALUES:
        message = f"{len(chart.values):,} values are too many for a matrix"
        hint = "use a coarser expression, or ask for DOT"
        raise InputError(f"{message}; the limit is {MOST_VALUES}", hint=hint)
    return _Matrix(chart).picture()


class _Matrix:
    """Values that only the table of permitted changes has come last, if there is room for all."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        named = dict.fromkeys([*chart.values, *(v for ends in chart.unused or () for v in ends)])
        values = list(named if len(named) <= MOST_VALUES else chart.values)
        self._places = {value: place for place, value in enumerate(values)}
        self._unused = [e for e in chart.unused or () if all(v in self._places for v in e)]
        self._heads = names = [NOTHING if value is None else value for value in values]
        self._is_numbered = max(map(len, names)) > _LONGEST_HEAD
        if self._is_numbered:
            self._heads = [str(number) for number in range(1, len(names) + 1)]
        self._rows = [wrapped([(name, "")], _LONGEST_ROW) for name in names]
        self._indent = MARGIN + round(LETTER * (len(self._heads[-1]) + 1)) * self._is_numbered
        self._left = self._indent + max(44, *map(extent, self._rows)) + 8
        self._right = self._left + _CELL * len(values)
        self._tops = [0, *accumulate(_CELL + LEADING * (len(row) - 1) for row in self._rows)]

    def picture(self) -> Picture:
        chart = self._chart
        slant = round(LETTER * max(map(len, self._heads)))
        width = max(self._right + slant // 2 + MARGIN, _NARROWEST)
        room = int((width - 2 * MARGIN) / LETTER)
        title = wrapped([(chart.expression, "strong")], room) + wrapped([(size(chart), "")], room)
        top = MARGIN + LEADING * len(title) + max(round(0.87 * slant), LEADING) + 22
        parts = [
            lines_at(MARGIN, MARGIN, title),
            text_at(self._left - 8, top - 8 - LEADING, "to →", "faint end"),
            text_at(self._left - 8, top - 8, "from ↓", "faint end"),
            f'<g transform="translate(0 {top})">',
            *self._grid(),
            *self._marks(),
            "</g>",
        ]
        y = top + self._tops[-1] + MARGIN
        for sign, words in self._legend():
            lines = wrapped([(words, "")], room - 3)
            parts.append(f'<g transform="translate({MARGIN + 7} {y + 7})">{sign}</g>')
            parts.append(lines_at(MARGIN + 22, y, lines, "" if sign else "faint"))
            y += LEADING * len(lines) + 3
        return Picture("lifecycle", summary(chart), width, y + MARGIN - 3, "\n".join(parts))

    def _grid(self) -> Iterator[str]:
        chart, left, tops = self._chart, self._left, self._tops
        for value, place in self._places.items():
            x, y = left + _CELL * place, tops[place]
            kind = "strong" if value == chart.initial else "faint" * (place >= len(chart.values))
            if place % 2:
                yield box(MARGIN - 4, y, self._right - MARGIN + 4, tops[place + 1] - y, "band")
            head, row = self._heads[place], self._rows[place]
            if self._is_numbered:
                yield text_at(MARGIN, y + 15, head, "faint")
                yield lines_at(self._indent, y + 4, row, f"old {kind}")
            else:
                yield lines_at(left - 8, y + 4, row, f"old end {kind}")
            turned = f"translate({x + 14} -6) rotate(-60)"
            yield f'<g transform="{turned}">{text_at(0, 0, head, f"new {kind}")}</g>'
        across = (f"M{left} {y + 0.5}H{self._right}" for y in tops)
        down = (f"M{x + 0.5} 0V{tops[-1]}" for x in range(left, self._right + 1, _CELL))
        diagonal = (
            f"M{left + _CELL * n} {y}l{_CELL} {tops[n + 1] - y}" for n, y in enumerate(tops[:-1])
        )
        yield f'<path class="rule" d="{"".join([*across, *down, *diagonal])}"/>'

    def _marks(self) -> Iterator[str]:
        for edge in self._chart.changes:
            tip = f"{arrow(edge.ends)}: {causes_text(self._chart, edge)}"
            wrong = box(-10, -10, _CELL - 1, _CELL - 1, "broken") + _WRONG
            yield self._mark(*edge.ends, wrong if edge.permitted is False else _HAPPENS, tip)
        for ends in self._unused:
            yield self._mark(*ends, _UNUSED, f"{arrow(ends)}: never happens")

    def _mark(self, before: _Name, after: _Name, sign: str, tip: str) -> str:
        row = self._places[before]
        x = self._left + _CELL * (self._places[after] + 0.5)
        y = (self._tops[row] + self._tops[row + 1]) / 2
        title = f"<title>{plain(tip)}</title>"
        return f'<g class="sign" transform="translate({x:g} {y:g})">{title}{sign}</g>'

    def _legend(self) -> Iterator[tuple[str, str]]:
        chart, wrong = self._chart, len(self._chart.violations)
        if chart.unused is None:
            yield _HAPPENS, "happens"
        else:
            yield _HAPPENS, f"happens, and is permitted ({len(chart.changes) - wrong:,})"
            yield _WRONG, f"happens, and is not permitted ({wrong:,})"
            yield _UNUSED, f"is permitted, and never happens ({len(chart.unused):,})"
            if missing := len(chart.unused) - len(self._unused):
                yield "", f"No room for {counted(missing, 'ring')} of values that never occur."
        grey = " A grey one never occurs." * (len(self._places) > len(chart.values))
        yield "", f"The initial value is bold.{grey}"

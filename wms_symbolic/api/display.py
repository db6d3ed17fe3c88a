"""How state spaces and sets of states show themselves in a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from html import escape
from itertools import islice
from typing import TYPE_CHECKING

from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.reports.wording import counted

if TYPE_CHECKING:
    from wms_symbolic.api.state_sets import StateSet
    from wms_symbolic.api.state_spaces import StateSpace

_STATES = 4
_ROWS = 60
_CHARACTERS = 200  # of a cell


def space_html(space: StateSpace) -> str:
    bound = "" if space.complete else "at least "
    size = f"{bound}{counted(space.count(), 'state')} in {counted(space.nodes(), 'BDD node')}"
    rows = [
        (
            agent.name,
            ", ".join(point.name for point in agent.points),
            ", ".join(f"{v.name}: {sort_text(v.sort)}" for v in agent.variables),
        )
        for agent in space.model.network.agents
    ]
    return _table(f"{space.model.name}: {size}", ("agent", "control points", "variables"), rows)


def set_html(states: StateSet) -> str:
    """A column for each of a few states. A variable that none of them uses has no row."""
    count, shown = states.count(), list(islice(states, _STATES))
    caption = f"{counted(count, 'state')} of {states.space.model.name}"
    if count > len(shown):
        caption += f", of which {len(shown)} are shown"
    rows = [
        (name, *("" if state[name] is None else str(state[name]) for state in shown))
        for name in (shown[0] if shown else ())
        if any(state[name] is not None for state in shown)
    ]
    return _table(caption, ("", *(f"state {n}" for n in range(1, len(shown) + 1))), rows)


def _table(caption: str, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"<p><strong>{escape(caption)}</strong></p>"]
    if rows:
        body = "".join(_row("td", row) for row in rows[:_ROWS])
        lines.append(f"<table><thead>{_row('th', heads)}</thead><tbody>{body}</tbody></table>")
    if len(rows) > _ROWS:
        lines.append(f"<p>and {counted(len(rows) - _ROWS, 'more row')}</p>")
    return "\n".join(lines)


def _row(tag: str, cells: Iterable[str]) -> str:
    texts = (c if len(c) <= _CHARACTERS else f"{c[:_CHARACTERS]}..." for c in cells)
    tagged = (f'<{tag} style="text-align: left">{escape(text)}</{tag}>' for text in texts)
    return f"<tr>{''.join(tagged)}</tr>"

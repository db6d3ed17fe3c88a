"""How state spaces and sets of states show themselves in a notebook."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from html import escape
from itertools import islice

from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.network.network import Network
from wms_symbolic.reports.wording import counted

_STATES = 4
_ROWS = 60
_CHARACTERS = 200  # of a cell


def space_html(name: str, network: Network, states: int, complete: bool, nodes: int) -> str:
    bound = "" if complete else "at least "
    size = f"{bound}{counted(states, 'state')} in {counted(nodes, 'BDD node')}"
    rows = [
        (
            agent.name,
            ", ".join(point.name for point in agent.points),
            ", ".join(f"{v.name}: {sort_text(v.sort)}" for v in agent.variables),
        )
        for agent in network.agents
    ]
    return _table(f"{name}: {size}", ("agent", "control points", "variables"), rows)


def set_html(
    model: str, count: int, states: Iterable[Mapping[str, object]], text: Callable[[object], str]
) -> str:
    """A column for each of a few states. A variable that none of them uses has no row."""
    shown = list(islice(states, _STATES))
    caption = f"{counted(count, 'state')} of {model}"
    if count > len(shown):
        caption += f", of which {len(shown)} are shown"

    def cell(value: object) -> str:
        if isinstance(value, tuple | frozenset):
            return text(value)
        return "" if value is None else str(value)

    rows = [
        (name, *(cell(state[name]) for state in shown))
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

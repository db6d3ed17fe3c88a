"""A lifecycle as a picture: for Mermaid, for Graphviz, and through Graphviz as SVG."""

import re
from collections import Counter
from collections.abc import Iterator
from math import cos, sin, tau
from shutil import which

from wms_symbolic.errors import InputError
from wms_symbolic.lifecycle.changes import Cause
from wms_symbolic.other_programs import output_of
from wms_symbolic.reports.graphs.graph_formats import dot_string
from wms_symbolic.reports.pictures.matrices import MOST_VALUES, NOTHING
from wms_symbolic.reports.text.charts import (
    Chart,
    Edge,
    action_name,
    arrow,
    causes_text,
    movers,
    summary,
)

MOST_DRAWN = 500  # changes; Graphviz's time grows much faster than their number
_GRAPHVIZ_SECONDS = 30  # a page then says that this is why it has no picture
_FAILURE = "Graphviz's `dot` failed"
_MOST_LABELLED = 60  # changes; the labels of more would hide the arrows
_FEW = 12  # changes, for which there is room to spell everything out
_DENSE, _CIRCULAR = 3, 6  # changes per value: for a matrix, and for a graph on a circle
_MOST_NAMES = 3  # on one arrow
_PLAIN, _FORBIDDEN, _FILL, _BORDER = "#44505e", "#d1242f", "#e8f0fb", "#1f5fa8"
_MARKUP = r"[^\w ,():]|:(?! )|\b_|_\b"  # for Mermaid: all but plain words and punctuation


def mermaid(chart: Chart) -> str:
    """A flowchart. Changes that are not permitted are red and dotted."""
    names = _node_names(chart)
    lines = ["flowchart TD"]
    for value, name in names.items():
        lines.append(f"  {name}({_mermaid_string(NOTHING if value is None else value)})")
    for edge, texts in zip(chart.changes, _labels(chart, None), strict=True):
        link = "-.->" if edge.permitted is False else "-->"
        label = "<br>".join(_mermaid_string(line)[1:-1] for line in texts)
        link += f'|"{label}"|' if label else ""
        lines.append(f"  {names[edge.before]} {link} {names[edge.after]}")
    lines.append(f"  style {names[chart.initial]} stroke-width:3px")
    if wrong := [str(i) for i, edge in enumerate(chart.changes) if edge.permitted is False]:
        lines.append(f"  linkStyle {','.join(wrong)} stroke:{_FORBIDDEN},color:{_FORBIDDEN}")
    return "\n".join([*lines, ""])


def dot(chart: Chart) -> str:
    """Changes that are not permitted are red and dashed. Each arrow's tooltip has its causes.

    The values stand in ranks, or on a circle if most of them lead to most others.
    """
    names = _node_names(chart)
    dense = len(chart.changes) > _CIRCULAR * len(names)
    caption = "\n" + summary(chart) + (" (red, dashed)" if chart.violations else "")
    if usual := _usual_action(chart):
        caption += f"\nArrows name the agents, and the action unless it is {usual}."
    layout = "layout=neato, outputorder=edgesfirst" if dense else "nodesep=0.25, ranksep=0.35"
    lines = [
        "digraph lifecycle {",
        f"  graph [label={dot_string(caption)}, fontname=Helvetica, pad=0.2, {layout}];",
        f'  node [shape=box, style="rounded,filled", fillcolor="{_FILL}", color="{_BORDER}",'
        " fontname=Helvetica, fontsize=16];",
        f'  edge [color="{_PLAIN}", fontcolor="{_PLAIN}", fontname=Helvetica, fontsize=11,'
        " arrowsize=0.8];",
    ]
    for index, (value, name) in enumerate(names.items()):
        look = f"label={dot_string(NOTHING if value is None else value)}"
        look += ", fillcolor=white" * (value is None) + ", penwidth=2.5" * (value == chart.initial)
        if dense:
            radius, angle = 0.28 * len(names), tau * index / len(names)
            look += f', pos="{radius * sin(angle):z.2f},{radius * cos(angle):z.2f}!"'
        lines.append(f"  {name} [{look}];")
    return "\n".join([*lines, *_dot_arrows(chart, names), "}", ""])


def _dot_arrows(chart: Chart, names: dict[str | None, str]) -> Iterator[str]:
    """Two opposite changes that would look alike share one arrow with two heads."""
    depths, labels = _depths(chart), _labels(chart, _usual_action(chart))
    arrows: dict[tuple[str | None, str | None, bool, tuple[str, ...]], list[Edge]] = {}
    for edge, label in zip(chart.changes, labels, strict=True):
        upper, lower = sorted(edge.ends, key=depths.__getitem__)
        arrows.setdefault((upper, lower, edge.permitted is False, label), []).append(edge)
    for (upper, lower, forbidden, label), edges in arrows.items():
        tip = "\n".join(f"{arrow(edge.ends)}: {causes_text(chart, edge)}" for edge in edges)
        way = "both" if len(edges) > 1 else "forward" if edges[0].before == upper else "back"
        look = f"dir={way}, tooltip={dot_string(tip)}"
        if label:
            look += ", label=" + dot_string("\n".join(f" {line} " for line in label))
        if forbidden:
            look += f', color="{_FORBIDDEN}", fontcolor="{_FORBIDDEN}", style=dashed, weight=0'
        yield f"  {names[upper]} -> {names[lower]} [{look}];"


def is_dense(chart: Chart) -> bool:
    """Whether a matrix can show it, and better than arrows."""
    values, changes = len(chart.values), len(chart.changes)
    return values <= MOST_VALUES and changes > min(_DENSE * values, MOST_DRAWN)


def has_graphviz() -> bool:
    return which("dot") is not None


def need_graphviz() -> None:
    if not has_graphviz():
        hint = "install Graphviz (the package `graphviz`), or ask for a matrix, DOT or Mermaid"
        raise InputError("drawing a graph needs Graphviz, and its `dot` is not on PATH", hint=hint)


def svg(chart: Chart) -> str:
    """The `svg` element alone, which is both a file and a part of a page."""
    if len(chart.changes) > MOST_DRAWN:
        message = f"{len(chart.changes):,} changes are too many to draw; the limit is {MOST_DRAWN}"
        raise InputError(message, hint="use a coarser expression, or ask for DOT")
    need_graphviz()
    drawn = output_of(["dot", "-Tsvg"], _GRAPHVIZ_SECONDS, _FAILURE, dot(chart).encode())
    if b"<svg" not in drawn:
        raise InputError(_FAILURE)
    return drawn[drawn.index(b"<svg") :].decode(errors="replace").replace("\r\n", "\n")


def width(element: str) -> int:
    """In pixels, of what `svg` gives. Graphviz counts in points."""
    found = re.match(r'<svg width="([\d.]+)pt"', element)
    return round(float(found[1]) * 4 / 3) if found else 0


def _node_names(chart: Chart) -> dict[str | None, str]:
    return {value: f"v{index}" for index, value in enumerate(chart.values)}


def _depths(chart: Chart) -> dict[str | None, int]:
    """An order from the top down in which most permitted changes lead downwards.

    It is the reverse of the order in which a depth-first search along them leaves the values.
    """
    onward: dict[str | None, list[str | None]] = {value: [] for value in chart.values}
    for edge in reversed(chart.changes):
        if edge.permitted is not False:
            onward[edge.before].append(edge.after)
    depths: dict[str | None, int] = {}
    seen: set[str | None] = set()
    for tree, root in enumerate([chart.initial, *chart.values]):
        stack = [] if root in seen else [root]
        seen.add(root)
        while stack:
            if not onward[stack[-1]]:
                depths[stack.pop()] = tree * 2 * len(chart.values) - len(depths)
            elif (value := onward[stack[-1]].pop()) not in seen:
                seen.add(value)
                stack.append(value)
    return depths


def _usual_action(chart: Chart) -> str | None:
    """One that would be on nearly every arrow of a crowded picture, where agents tell more."""
    causes = [cause for edge in chart.changes for cause in edge.causes]
    if _FEW < len(chart.changes) <= _MOST_LABELLED and len({c.agents for c in causes}) > 1:
        ((action, uses),) = Counter(map(action_name, causes)).most_common(1)
        if uses > 0.8 * len(causes):
            return action
    return None


def _labels(chart: Chart, usual: str | None) -> list[tuple[str, ...]]:
    """The lines of text on each change's arrow, in which the `usual` action goes unsaid."""
    if len(chart.changes) > _MOST_LABELLED:
        return [()] * len(chart.changes)

    def line(cause: Cause) -> str:
        action = action_name(cause)
        return movers(chart, cause) + ("" if action == usual else f": {action}")

    labels = [tuple(dict.fromkeys(map(line, edge.causes))) for edge in chart.changes]
    return [lines if len(lines) <= _MOST_NAMES else (f"{len(lines)} causes",) for lines in labels]


def _mermaid_string(text: str) -> str:
    """Quoted, with all that Mermaid or Markdown might read as markup turned into entities."""
    return '"' + re.sub(_MARKUP, lambda match: f"#{ord(match.group())};", text) + '"'

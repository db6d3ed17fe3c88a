"""A lifecycle as a picture: for Mermaid, for Graphviz, and through Graphviz as SVG."""

import re
import subprocess
from shutil import which

from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.reports.charts import (
    Chart,
    Edge,
    action_name,
    arrow,
    causes_text,
    movers,
    summary,
)
from wms_symbolic.reports.formats import dot_string

MOST_DRAWN = 500  # changes; Graphviz's time grows much faster than their number
_GRAPHVIZ_SECONDS = 30
_MOST_LABELLED = 60  # changes; the labels of more would hide the arrows
_MOST_NAMES = 3  # on one arrow
_PLAIN, _FORBIDDEN, _FILL, _BORDER = "#44505e", "#d1242f", "#e8f0fb", "#1f5fa8"
_NOTHING = "no value"


def mermaid(chart: Chart) -> str:
    """A flowchart. Changes that are not permitted are red and dotted."""
    names = _node_names(chart)
    lines = ["flowchart TD"]
    for value, name in names.items():
        lines.append(f"  {name}({_mermaid_string(_NOTHING if value is None else value)})")
    for edge in chart.changes:
        link = "-.->" if edge.permitted is False else "-->"
        label = "<br>".join(_mermaid_string(line)[1:-1] for line in _label(chart, edge))
        link += f'|"{label}"|' if label else ""
        lines.append(f"  {names[edge.before]} {link} {names[edge.after]}")
    lines.append(f"  style {names[chart.initial]} stroke-width:3px")
    if wrong := [str(i) for i, edge in enumerate(chart.changes) if edge.permitted is False]:
        lines.append(f"  linkStyle {','.join(wrong)} stroke:{_FORBIDDEN},color:{_FORBIDDEN}")
    return "\n".join([*lines, ""])


def dot(chart: Chart) -> str:
    """Changes that are not permitted are red and dashed. Each arrow's tooltip has its causes."""
    names = _node_names(chart)
    caption = summary(chart) + (" (red, dashed)" if chart.violations else "")
    lines = [
        "digraph lifecycle {",
        f"  graph [label={dot_string(caption)}, labelloc=t, fontname=Helvetica, fontsize=14,"
        " nodesep=0.3, ranksep=0.35, pad=0.2];",
        f'  node [shape=box, style="rounded,filled", fillcolor="{_FILL}", color="{_BORDER}",'
        " fontname=Helvetica, fontsize=14];",
        f'  edge [color="{_PLAIN}", fontcolor="{_PLAIN}", fontname=Helvetica, fontsize=10,'
        " arrowsize=0.7];",
    ]
    for value, name in names.items():
        text = dot_string(_NOTHING if value is None else value)
        look = ", fillcolor=white" * (value is None) + ", penwidth=2.5" * (value == chart.initial)
        lines.append(f"  {name} [label={text}{look}];")
    depths = _depths(chart)
    for edge in chart.changes:
        label = dot_string("\n".join(f" {line} " for line in _label(chart, edge)))
        tip = dot_string(f"{arrow(edge.ends)}: {causes_text(chart, edge)}")
        look = f"label={label}, tooltip={tip}"
        if edge.permitted is False:
            look += f', color="{_FORBIDDEN}", fontcolor="{_FORBIDDEN}", style=dashed, weight=0'
        tail, head = edge.ends
        if depths[tail] > depths[head]:
            tail, head, look = head, tail, f"{look}, dir=back"
        lines.append(f"  {names[tail]} -> {names[head]} [{look}];")
    return "\n".join([*lines, "}", ""])


def need_graphviz() -> str:
    """The path of its `dot`."""
    program = which("dot")
    if program is None:
        hint = "install Graphviz (the package `graphviz`), or ask for DOT or Mermaid instead"
        raise InputError("drawing SVG needs Graphviz, and its `dot` is not on PATH", hint=hint)
    return program


def svg(chart: Chart) -> str:
    """The `svg` element alone, which is both a file and a part of a page."""
    if len(chart.changes) > MOST_DRAWN:
        message = f"{len(chart.changes):,} changes are too many to draw; the limit is {MOST_DRAWN}"
        raise InputError(message, hint="use a coarser expression, or ask for DOT")
    try:
        done = subprocess.run(
            [need_graphviz(), "-Tsvg"],
            input=dot(chart),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_GRAPHVIZ_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise LimitReached(f"Graphviz did not finish in {_GRAPHVIZ_SECONDS} s") from None
    except OSError as error:
        raise InputError(f"cannot run Graphviz's `dot`: {error.strerror}") from None
    start = done.stdout.find("<svg")
    if done.returncode or start < 0:
        raise InputError("Graphviz's `dot` failed", hint=" ".join(done.stderr.split())[:300])
    return done.stdout[start:]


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


def _label(chart: Chart, edge: Edge) -> list[str]:
    if len(chart.changes) > _MOST_LABELLED:
        return []
    lines = list(dict.fromkeys(f"{movers(chart, c)}: {action_name(c)}" for c in edge.causes))
    if len(lines) > _MOST_NAMES:
        lines[_MOST_NAMES - 1 :] = [f"and {len(lines) - _MOST_NAMES + 1} more"]
    return lines


def _mermaid_string(text: str) -> str:
    """Quoted, with all that Mermaid or Markdown might read as markup turned into entities."""
    return '"' + re.sub(r"[^A-Za-z0-9 ,]", lambda match: f"#{ord(match.group())};", text) + '"'

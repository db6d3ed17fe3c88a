"""Draws the states and the time of a sweep with matplotlib."""

import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from math import nan
from typing import TYPE_CHECKING

from wms_symbolic.api.loaded_models import plain
from wms_symbolic.batch.running.own_runs import Row
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.file_kinds import starting
from wms_symbolic.reports.files.outputs import AnyPath, Output, Outputs, ending

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MARK = "wms-symbolic sweep"  # in a picture's metadata, to know it from a user's other files
# Without a date, and with a fixed salt for the names inside SVG, the same rows give the same file.
_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": _MARK},
    ".svg": {"Creator": _MARK, "Date": None},
    ".pdf": {"Creator": _MARK, "CreationDate": None},
}
_PLOT = starting(
    "the plot of a sweep",
    rb"(\x89PNG|<\?xml|%PDF).*?(Software\0|<dc:title>|/Creator \()" + _MARK.encode(),
)
_MARKERS = "osD^v<>"
_MOST_IN_LEGEND = 24


def claim_plot(outputs: Outputs, path: AnyPath) -> Output:
    """Raises InputError unless a plot can be saved there, replacing at most an earlier one."""
    ending(path, _METADATA)
    if find_spec("matplotlib") is None:
        hint = 'in a clone of wms-symbolic, run pip install ".[plot]"'
        raise InputError("a plot needs matplotlib", hint=hint)
    return outputs.claim(path, _PLOT)


def save_plot(model: str, rows: Sequence[Row], output: Output) -> None:
    from matplotlib import rc_context

    if not rows:
        raise InputError("the sweep has no rows to draw")
    suffix, picture = ending(output.name, _METADATA), io.BytesIO()
    with rc_context({"svg.hashsalt": _MARK}):
        figure(model, rows).savefig(picture, format=suffix[1:], dpi=120, metadata=_METADATA[suffix])
    output.write([picture.getvalue()])


def figure(model: str, rows: Sequence[Row]) -> "Figure":
    """Both against one constant, with a line for each combination of the others."""
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator

    values = {n: list(dict.fromkeys(r.constants[n] for r in rows)) for n in rows[0].constants}
    across = max(values, key=lambda n: (len(values[n]) > 1, _numbers(values[n]), len(values[n])))
    numeric = _numbers(values[across])
    places = {text: float(text) if numeric else index for index, text in enumerate(values[across])}
    others = [name for name in values if name != across and len(values[name]) > 1]
    series: dict[str, list[tuple[float, Row]]] = {}
    for row in rows:
        label = ", ".join(f"{name} = {row.constants[name]}" for name in others)
        series.setdefault(label, []).append((places[row.constants[across]], row))

    drawing = Figure(figsize=(9, 4.2), layout="constrained")
    fixed = [f"{n} = {values[n][0]}" for n in values if n != across and len(values[n]) == 1]
    drawing.suptitle(_literal(", ".join([os.path.basename(model), *fixed])))
    states, time = drawing.subplots(1, 2, sharex=True)
    legend = {}
    for number, (label, points) in enumerate(series.items()):
        colour, marker = f"C{number % 10}", _MARKERS[number % len(_MARKERS)]
        points.sort(key=lambda point: point[0])
        _draw(states, points, _states, colour, marker)
        _draw(time, points, _seconds, colour, marker)
        if label and len(series) <= _MOST_IN_LEGEND:
            legend[_literal(label)] = Line2D([], [], color=colour, marker=marker)
    if any(row.status in ("timeout", "memory") for row in rows):
        hollow = Line2D([], [], color="grey", marker="o", markerfacecolor="none", linestyle="")
        legend["stopped by a limit: a lower bound"] = hollow
    for axes, name in (states, "states"), (time, "time (s)"):
        axes.set(xlabel=across, ylabel=name)
        axes.grid(alpha=0.3)
        if numeric:
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        else:
            axes.set_xticks(list(places.values()), list(map(_literal, places)))
    if legend:
        drawing.legend(list(legend.values()), list(legend), loc="outside lower center", ncols=3)
    for axes in states, time:
        if axes.dataLim.ymax > 20 * axes.dataLim.ymin > 0:
            axes.set_yscale("log")
        else:
            axes.set_ylim(0, 1.05 * max(axes.dataLim.ymax, 1e-2))
    return drawing


def _draw(
    axes: "Axes",
    points: Sequence[tuple[float, Row]],
    height: Callable[[Row], tuple[float, bool]],
    colour: str,
    marker: str,
) -> None:
    """`height` gives a row's value, and whether that is more than a bound."""
    places, heights = [place for place, _ in points], [height(row) for _, row in points]
    axes.plot(places, [y if known else nan for y, known in heights], color=colour, marker=marker)
    bounds = [nan if known else y for y, known in heights]
    axes.plot(places, bounds, color=colour, marker=marker, markerfacecolor="none", linestyle="")


def _states(row: Row) -> tuple[float, bool]:
    drawable = row.states is not None and 0 < row.states < sys.float_info.max / 1e50
    return float(row.states or 0) if drawable else nan, row.counted


def _seconds(row: Row) -> tuple[float, bool]:
    return nan if row.status in ("error", "failed") else row.seconds, row.status == "done"


def _numbers(texts: Sequence[str]) -> bool:
    return all(type(plain(text)) is int for text in texts)


def _literal(text: str) -> str:
    """Between dollar signs matplotlib would see mathematics."""
    return text.replace("$", r"\$")

"""A lifecycle in HTML."""

from collections.abc import Sequence
from html import escape

from wms_symbolic.errors import WmsError
from wms_symbolic.reports.graphs.chart_layouts import Layout, drawn
from wms_symbolic.reports.html import figures, pages
from wms_symbolic.reports.html.prose import verbatim
from wms_symbolic.reports.pictures.matrices import MOST_VALUES, NOTHING
from wms_symbolic.reports.pictures.scenes import Scene
from wms_symbolic.reports.text import charts
from wms_symbolic.reports.text.charts import Chart, Ends, Stories
from wms_symbolic.reports.text.story import Event
from wms_symbolic.reports.wording import counted

_FEW_ROWS = 30  # a longer table is folded


def chart_html(chart: Chart, stories: Stories, layout: Layout) -> str:
    """The picture if it can be drawn, the changes, and the trace of each violation."""
    remarks = " ".join(charts.remarks(chart, explains_sign=False))
    parts = [f"<p>{escape(remarks)}</p>", _pictures(chart, layout)]
    rows = []
    for edge in chart.changes:
        row = [*map(_name, edge.ends), charts.causes_text(chart, edge)]
        mark = pages.badge("not permitted", False) if edge.permitted is False else ""
        rows.append([*map(escape, row), mark])
    if rows:
        start = "<details open>" if len(rows) <= _FEW_ROWS else "<details>"
        changes = pages.table("changes", ("From", "To", "Cause", ""), rows)
        parts.append(f"{start}<summary>The causes of each change</summary>\n{changes}\n</details>")
    if stories:
        heading = "<h2>A shortest trace to each change that is not permitted</h2>"
        sequences = figures.Sequences()
        folded = [_story(ends, steps, sequences) for ends, steps in stories.items()]
        parts += [heading, pages.LEGEND, sequences.around(*folded)]
    if chart.unused:
        lines = charts.table_lines(chart.unused, _name)
        parts += ["<h2>Permitted, but never happening</h2>", verbatim(lines)]
    return "\n".join(parts)


def _story(ends: Ends, steps: Sequence[Event], sequences: figures.Sequences) -> str:
    change = " -> ".join(map(_name, ends))
    title = f"{change}, {counted(len(steps), 'step')}"
    scene = Scene(title, steps, (), len(steps), f"{change} is not permitted")
    figure = sequences.figure(scene, change)
    return f"<details><summary>{escape(title)}</summary>\n{figure}\n</details>"


def _name(value: str | None) -> str:
    """As in the pictures."""
    return NOTHING if value is None else value


def _pictures(chart: Chart, layout: Layout) -> str:
    """Unless a graph alone was asked for, the matrix is at hand too."""
    has_matrix = layout == "auto" and len(chart.values) <= MOST_VALUES
    try:
        picture = drawn(chart, layout)
    except WmsError as error:
        note = f"There is no {'graph' if has_matrix else 'picture'}. {escape(str(error))}"
        return f'<p class="note">{note}</p>{_pictures(chart, "matrix") if has_matrix else ""}'
    if has_matrix and picture.layout == "graph":
        return figures.with_stand_in(picture, drawn(chart, "matrix"), "As a matrix", "lifecycle")
    return figures.scrolling(picture, "lifecycle")

"""A lifecycle in HTML."""

from html import escape

from wms_symbolic.errors import WmsError
from wms_symbolic.reports.graphs import drawings
from wms_symbolic.reports.html import pages
from wms_symbolic.reports.html.sequence_diagrams import diagram
from wms_symbolic.reports.text import charts
from wms_symbolic.reports.text.charts import Chart, Stories
from wms_symbolic.reports.wording import counted

_MOST_COLUMNS = 40


def chart_html(chart: Chart, stories: Stories) -> str:
    """The picture if it can be drawn, the changes, and the trace of each violation."""
    parts = [f"<p>{escape(' '.join(charts.remarks(chart)))}</p>", _picture(chart)]
    if chart.changes and len(chart.values) <= _MOST_COLUMNS:
        parts.append(_grid(chart))
    rows = []
    for edge in chart.changes:
        row = [*map(charts.value_name, edge.ends), charts.causes_text(chart, edge)]
        mark = pages.badge("not permitted", False) if edge.permitted is False else ""
        rows.append([*map(escape, row), mark])
    if rows:
        parts.append(pages.table(("From", "To", "Cause", ""), rows))
    if stories:
        parts.append("<h2>A shortest trace to each change that is not permitted</h2>")
    for ends, steps in stories.items():
        title = escape(f"{charts.arrow(ends)}, {counted(len(steps), 'step')}")
        parts.append(f"<details><summary>{title}</summary>\n{diagram(steps)}\n</details>")
    if chart.unused:
        lines = charts.table_lines(chart.unused)
        parts += ["<h2>Permitted, but never happening</h2>", pages.verbatim(lines)]
    return "\n".join(parts)


def _grid(chart: Chart) -> str:
    """A row for each old value and a column for each new one: legible where arrows are not."""
    marks = dict.fromkeys(chart.unused or (), "&#9675;")
    for edge in chart.changes:
        kind, sign = ("bad", "&#10005;") if edge.permitted is False else ("good", "&#9679;")
        tip = escape(f"{charts.arrow(edge.ends)}: {charts.causes_text(chart, edge)}")
        marks[edge.ends] = f'<span class="{kind}" title="{tip}">{sign}</span>'
    names = {value: escape(charts.value_name(value)) for value in chart.values}
    rows = ([name, *(marks.get((old, new), "") for new in names)] for old, name in names.items())
    grid = pages.table(["From &#8595; to &#8594;", *(f"<b>{n}</b>" for n in names.values())], rows)
    legend = "&#9679; happens"
    if chart.unused is not None:
        legend += (
            "; &#10005; happens, and is not permitted; &#9675; is permitted, and never happens"
        )
    return f'<div class="grid">\n{grid}\n<p class="legend">{legend}</p>\n</div>'


def _picture(chart: Chart) -> str:
    try:
        return drawings.svg(chart)
    except WmsError as error:
        return f'<p class="note">There is no picture. {escape(str(error))}</p>'

"""A lifecycle in HTML."""

from html import escape

from wms_symbolic.errors import WmsError
from wms_symbolic.reports import charts, drawings, pages
from wms_symbolic.reports.charts import Chart, Stories
from wms_symbolic.reports.sequence import diagram
from wms_symbolic.reports.wording import counted


def chart_html(chart: Chart, stories: Stories) -> str:
    """The picture if it can be drawn, the changes, and the trace of each violation."""
    parts = [f"<p>{escape(' '.join(charts.remarks(chart)))}</p>", _picture(chart)]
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
        lines = escape("\n".join(charts.table_lines(chart.unused)))
        parts += ["<h2>Permitted, but never happening</h2>", f"<pre>{lines}</pre>"]
    return "\n".join(parts)


def _picture(chart: Chart) -> str:
    try:
        return drawings.svg(chart)
    except WmsError as error:
        return f'<p class="note">There is no picture. {escape(str(error))}</p>'

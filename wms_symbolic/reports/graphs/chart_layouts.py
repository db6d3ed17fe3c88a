"""Chooses how a lifecycle is drawn: as a graph if it is sparse, and as a matrix if it is dense.

drawn(chart, "auto").layout     # "matrix", if its values have over three changes each
"""

from typing import Literal, NamedTuple, TypeAlias, get_args

from wms_symbolic.errors import InputError
from wms_symbolic.reports.graphs import drawings
from wms_symbolic.reports.pictures.matrices import MOST_VALUES, matrix
from wms_symbolic.reports.text.charts import Chart

Layout: TypeAlias = Literal["auto", "graph", "matrix"]


class Drawn(NamedTuple):
    """SVG: an `element` for a page, and the text of a `file`. `width` is in pixels."""

    layout: Layout
    element: str
    file: str
    width: int


def check_layout(layout: Layout, is_needed: bool) -> None:
    """Raises InputError for a wrong name, or if a picture `is_needed` that cannot be drawn here."""
    if layout not in get_args(Layout):
        raise InputError(f"{layout!r} is no layout", hint="use `auto`, `graph` or `matrix`")
    if is_needed and layout == "graph":
        drawings.need_graphviz()


def drawn(chart: Chart, layout: Layout) -> Drawn:
    """Without Graphviz, `auto` is a matrix too. Raises InputError if it cannot be drawn."""
    check_layout(layout, False)
    is_only_way = len(chart.values) <= MOST_VALUES and not drawings.has_graphviz()
    if layout == "matrix" or (layout == "auto" and (is_only_way or drawings.is_dense(chart))):
        picture = matrix(chart)
        return Drawn("matrix", picture.element(), picture.file(), picture.width)
    graph = drawings.svg(chart)
    return Drawn("graph", graph, graph, drawings.width(graph))

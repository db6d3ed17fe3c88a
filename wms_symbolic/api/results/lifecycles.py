"""The lifecycle of an expression, as users see it."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from glob import glob
from html import escape

from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.loaded_models import InputFile
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.api.states.columns import read_column
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.reading import read_source
from wms_symbolic.lifecycle.changes import Changes
from wms_symbolic.lifecycle.permissions import read_permissions
from wms_symbolic.lifecycle.witnesses import witnesses
from wms_symbolic.reports.files import file_kinds
from wms_symbolic.reports.files.outputs import AnyPath, Output, Outputs, ending
from wms_symbolic.reports.graphs import drawings
from wms_symbolic.reports.graphs.chart_layouts import Layout, check_layout, drawn
from wms_symbolic.reports.html import pages
from wms_symbolic.reports.html.chart_pages import chart_html
from wms_symbolic.reports.text.charts import Chart, Edge, Ends, Stories, chart_text, summary

_TRACE_FILE = re.compile(r"violation-[1-9][0-9]*\.trc")
_FORMATS = {
    ".mmd": ("mermaid", file_kinds.LIFECYCLE_MERMAID),
    ".dot": ("dot", file_kinds.LIFECYCLE_DOT),
    ".svg": ("svg", file_kinds.LIFECYCLE_SVG),
    ".html": ("html", file_kinds.PAGE),
}


@dataclass(frozen=True, repr=False)
class Lifecycle(Chart):
    """The `values` of an expression, from the `initial` one on, and its `changes`.

    Each change has a value `before` and `after`, its `causes`, and whether it is `permitted`.
    Values are mCRL2 text, or None for no value. With a table of permitted changes, `violations`
    are the other changes, `traces` has a shortest trace for each by its `(before, after)`, and
    `unused` are the permitted changes that never happen. `str(lifecycle)` tells it all.
    """

    traces: Mapping[Ends, Trace]
    _inputs: tuple[InputFile, ...] = field(default=(), compare=False)
    _layout: Layout = field(default="auto", compare=False)

    def __repr__(self) -> str:
        return f"<Lifecycle of {summary(self)}>"

    def __str__(self) -> str:
        return self.text()

    def text(self, traces: bool = True) -> str:
        return chart_text(self, self._stories if traces else {})

    def _repr_html_(self) -> str:
        heading = f"<h2>{escape(summary(self))}</h2>"
        return pages.fragment(heading, chart_html(self, self._stories, self._layout))

    @property
    def is_dense(self) -> bool:
        """Whether its picture is a matrix, unless a graph is asked for."""
        return drawings.is_dense(self)

    def mermaid(self) -> str:
        return drawings.mermaid(self)

    def dot(self) -> str:
        return drawings.dot(self)

    def svg(self, layout: Layout | None = None) -> str:
        """A "graph" or a "matrix"; by default, as `StateSpace.lifecycle` was told.

        Raises InputError for a graph without Graphviz or with more than 500 changes, and for a
        matrix of more than 200 values.
        """
        return drawn(self, layout or self._layout).file

    def html(self) -> str:
        """One self-contained page, with the traces as sequence diagrams."""
        return pages.page(summary(self), chart_html(self, self._stories, self._layout))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.mmd` (Mermaid), `.dot`, `.svg` or `.html` file.

        Raises InputError if the file exists and is not of that kind, or is the table of changes.
        """
        form, output = _claim(Outputs(self._inputs), path, self._layout)
        output.write([getattr(self, form)()])

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "expression": self.expression,
            "initial": self.initial,
            "values": list(self.values),
            "changes": list(map(self._change_json, self.changes)),
        }
        if self.unused is not None:
            fields["violations"] = len(self.violations)
            fields["unused"] = [{"from": before, "to": after} for before, after in self.unused]
        return fields

    def _change_json(self, edge: Edge) -> dict[str, object]:
        causes = [cause._asdict() for cause in edge.causes]
        fields: dict[str, object] = {"from": edge.before, "to": edge.after, "causes": causes}
        if edge.permitted is not None:
            fields["permitted"] = edge.permitted
        if trace := self.traces.get(edge.ends):
            fields |= trace.as_json()
        return fields

    @property
    def _stories(self) -> Stories:
        return {ends: trace.steps for ends, trace in self.traces.items()}


def _claim(outputs: Outputs, path: AnyPath, layout: Layout) -> tuple[str, Output]:
    """The name of the format, and the file. Raises InputError unless a lifecycle can go there."""
    form, kind = _FORMATS[ending(path, _FORMATS)]
    check_layout(layout, form == "svg")
    return form, outputs.claim(path, kind)


def lifecycle(
    space: HeldSpace,
    text: str,
    allowed: AnyPath | None,
    traced: bool,
    paths: Iterable[AnyPath],
    trace_dir: AnyPath | None,
    interim: Callable[[Lifecycle], None],
    layout: Layout,
) -> Lifecycle:
    """The files are claimed, and the expression and the table read, before any exploring."""
    check_layout(layout, False)
    inputs = () if allowed is None else (InputFile(allowed),)
    outputs, folder = space.model.outputs(*inputs), None
    if trace_dir is not None:  # any earlier trace may be replaced, since their number is not known
        earlier = filter(_TRACE_FILE.fullmatch, sorted(glob("*.trc", root_dir=trace_dir)))
        folder = space.model.trace_folder(trace_dir, outputs, earlier)
    paths = [paths] if isinstance(paths, str | os.PathLike) else paths
    pictures = [_claim(outputs, path, layout) for path in paths]
    traced = traced or folder is not None or "html" in dict(pictures)
    for found in _stages(space, text, allowed, inputs, traced, layout):
        interim(found)
    traces = {f"violation-{n}.trc": trace for n, trace in enumerate(found.traces.values(), 1)}
    if folder is not None:
        folder.claim(*traces)
        for name, trace in traces.items():
            folder.save(name, trace)
    for form, picture in pictures:
        picture.write([getattr(found, form)()])
    return found


def _stages(
    space: HeldSpace,
    text: str,
    allowed: AnyPath | None,
    inputs: tuple[InputFile, ...],
    traced: bool,
    layout: Layout,
) -> Iterator[Lifecycle]:
    """First the lifecycle without traces; then, if wanted and if it has violations, with them."""
    network, system = space.model.network, space.system
    expression, points = read_column(network, text)
    table = None
    if allowed is not None:
        table = read_permissions(read_source(allowed), network, expression.sort, points)

    def name(value: Value | None) -> str | None:
        if value is None:
            return None
        return points[value] if points else network.evaluator.text(value, expression.sort)

    system.explore()
    changes = Changes(system, expression)
    values = changes.classes.values
    names = tuple(map(name, values))
    happening = {pair: (values[pair[0]], values[pair[1]]) for pair in sorted(changes.causes)}
    permitted, occurring = set(table or ()), set(happening.values())
    edges = {
        pair: Edge(
            names[pair[0]],
            names[pair[1]],
            tuple(sorted(changes.causes[pair])),
            None if table is None else change in permitted,
        )
        for pair, change in happening.items()
    }
    unused = [(name(old), name(new)) for old, new in table or () if (old, new) not in occurring]
    lifecycle = Lifecycle(
        " ".join(text.split()),
        names[changes.initial],
        names,
        tuple(edges.values()),
        None if table is None else tuple(unused),
        {},
        inputs,
        layout,
    )
    yield lifecycle
    wrong = [pair for pair, edge in edges.items() if edge.permitted is False]
    if traced and wrong:
        steps = dict(witnesses(system, changes, wrong))
        traces = {edges[pair].ends: Trace.of(network, steps[pair], inputs) for pair in wrong}
        yield replace(lifecycle, traces=traces)

"""The `lifecycle` command."""

import os
import re
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, TraceFolder

if TYPE_CHECKING:
    from wms_symbolic.api.results.lifecycles import Lifecycle
    from wms_symbolic.cli.session import Session


def lifecycle(
    session: "Session",
    model: ModelPath,
    expression: Annotated[
        str,
        Option(
            "--of",
            metavar="EXPR",
            help="A data expression over agents' variables, such as 'status(Store.table . 0)'.",
        ),
    ],
    allowed: Annotated[
        str | None,
        Option(
            "--allowed",
            metavar="FILE",
            help="The permitted changes, in lines like `Old -> New, Other`; - is no value.",
        ),
    ] = None,
    shown: Annotated[
        Literal["text", "mermaid", "dot", "svg"],
        Option("--format", help="What to print on standard output."),
    ] = "text",
    outputs: Annotated[
        list[str] | None,
        Option(
            "-o",
            "--output",
            metavar="FILE",
            help="Also write an .mmd (Mermaid), .dot, .svg or .html file. May be repeated.",
        ),
    ] = None,
    trace_dir: TraceFolder = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Show the changes that one value can go through.

    The reachable transitions are projected on the expression, and each change is listed with the
    agents and actions that cause it. With --allowed, a change that the table does not permit is
    marked and gets a shortest trace, and the exit code is 1. SVG needs Graphviz.
    """
    from wms_symbolic.api.results.lifecycles import claim_picture, lifecycles
    from wms_symbolic.api.user_calls import Items
    from wms_symbolic.errors import InputError
    from wms_symbolic.reports.files.outputs import Outputs
    from wms_symbolic.reports.graphs.drawings import need_graphviz

    settings = session.settings
    session.one_standard_input(model, allowed or "")
    session.draft({"expression": expression, "changes": None, "states": None})
    if settings.json and shown != "text":
        message = f"--json and --format {shown} both want the standard output"
        raise InputError(message, hint="write the picture to a file, with -o")
    if shown == "svg":
        need_graphviz()
    files = Outputs([model] if allowed is None else [model, allowed], printing=True)
    loaded = session.load(model, defines)
    kind = session.trace_kind(loaded)
    earlier = [] if trace_dir is None else _earlier_traces(trace_dir)
    if trace_dir is not None:
        files.claim_traces(trace_dir, earlier, kind)
    pictures = [claim_picture(files, path) for path in outputs or ()]
    told = shown == "text" and not settings.quiet
    traced = told or settings.json or trace_dir is not None or "html" in dict(pictures)
    space = session.space(loaded, engine)
    for found in Items(space, lifecycles(space, expression, allowed, traced)):
        text = str(found) if told else _answer(found, shown)
        session.draft({**found.as_json(), "complete": True}, text)
    traces = {f"violation-{n}.trc": trace for n, trace in enumerate(found.traces.values(), 1)}
    if trace_dir is not None:
        files.claim_traces(trace_dir, [name for name in traces if name not in earlier], kind)
    for form, picture in pictures:
        picture.write([getattr(found, form)()])
        session.warn(f"wrote {picture.name}")
    if trace_dir is not None:
        for name, trace in traces.items():
            trace.save(os.path.join(trace_dir, name))
        session.warn(f"saved the traces in {trace_dir}, numbered in the order of the changes")
    return codes.FAILS if found.violations else codes.DONE


def _earlier_traces(folder: str) -> list[str]:
    """The files that the traces may replace, since their number is not yet known."""
    from glob import glob

    names = glob("violation-*.trc", root_dir=folder)
    return sorted(name for name in names if re.fullmatch(r"violation-[1-9][0-9]*\.trc", name))


def _answer(found: "Lifecycle", shown: str) -> str:
    from wms_symbolic.reports.text.charts import chart_text

    return chart_text(found, {}) if shown == "text" else getattr(found, shown)().rstrip("\n")

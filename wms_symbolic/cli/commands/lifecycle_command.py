"""The `lifecycle` command: shows the changes that one value can go through."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, SavedSpace, TraceFolder
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import InputError

if TYPE_CHECKING:
    from wms_symbolic.api.results.lifecycles import Lifecycle


def lifecycle(
    session: Session,
    model: ModelPath,
    expression: Annotated[
        str,
        Option(
            "--of",
            metavar="EXPR",
            help="A data expression over agents' variables, such as 'status(Store.table . 0)'; "
            "or an agent, for its control points.",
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
    layout: Annotated[
        Literal["auto", "graph", "matrix"],
        Option(
            "--layout",
            help="How SVG and HTML draw it. By default a matrix of old against new values if it is "
            "dense or Graphviz is missing, and otherwise a graph.",
        ),
    ] = "auto",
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
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Show the changes that one value can go through.

    The reachable transitions are projected on the expression, and each change is listed with the
    agents and actions that cause it. With --allowed, a change that the table does not permit is
    marked and gets a shortest trace, and the exit code is 1.
    """
    from wms_symbolic.reports.graphs.chart_layouts import check_layout

    settings = session.settings
    session.draft({"expression": expression, "changes": None, "states": None})
    if settings.json and shown != "text":
        message = f"--json and --format {shown} both want the standard output"
        raise InputError(message, hint="write the picture to a file, with -o")
    check_layout(layout, shown == "svg")
    told = shown == "text" and not settings.quiet
    loaded = session.load(model, defines)

    def draft(found: "Lifecycle") -> None:
        text = found.text(told) if shown == "text" else getattr(found, shown)().rstrip("\n")
        session.draft({**session.provenance(loaded), **found.as_json(), "complete": True}, text)

    found = session.space(loaded, engine, load=load).lifecycle(
        expression,
        allowed,
        traces=told or settings.json,
        outputs=outputs or (),
        trace_dir=trace_dir,
        interim=draft,
        layout=layout,
    )
    for path in outputs or ():
        session.warn(f"wrote {path}")
    if trace_dir is not None:
        session.warn(f"saved the traces in {trace_dir}, numbered in the order of the changes")
    return codes.FAILS if found.violations else codes.DONE

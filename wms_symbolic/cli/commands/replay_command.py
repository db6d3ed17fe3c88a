"""The `replay` command: steps through a trace, or fits a log."""

from typing import Annotated

from typer import Argument, Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, SavedSpace
from wms_symbolic.cli.session import Session
from wms_symbolic.reports.wording import counted


def replay(
    session: Session,
    model: ModelPath,
    trace: Annotated[
        str, Argument(metavar="TRACE", help="A file with a label on each line, or -.")
    ],
    observe: Annotated[
        list[str] | None,
        Option(
            "--observe",
            metavar="a,b",
            help="TRACE is a log of just these actions; any others may come between.",
        ),
    ] = None,
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Step through a trace, or see if a log fits the model.

    The trace is in mCRL2's plain text form, as --trace-dir and tracepp write it. The model may
    have been edited since. If a step is not possible, the output says which and what is possible
    instead, and the exit code is 1.
    """

    def interim(fitted: int) -> None:
        text = f"The file fits for at least {counted(fitted, 'label')}."
        session.draft({"replayed": None, "fitted": fitted}, text)

    session.draft({"replayed": None})
    loaded = session.load(model, defines)
    found = session.space(loaded, engine, load=load).replay(trace, observe, interim=interim)
    text = found.headline if session.settings.quiet else str(found)
    fields = session.provenance(loaded) | found.as_json() if session.settings.json else {}
    session.draft(fields, text)
    return codes.DONE if found.complete else codes.FAILS

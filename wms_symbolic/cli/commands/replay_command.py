"""The `replay` command: steps through a trace."""

from typing import Annotated

from typer import Argument

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, ModelPath
from wms_symbolic.cli.session import Session


def replay(
    session: Session,
    model: ModelPath,
    trace: Annotated[
        str, Argument(metavar="TRACE", help="A file with a label on each line, or -.")
    ],
    defines: Defines = None,
) -> int:
    """Step through a trace, and show what changes.

    The trace is in mCRL2's plain text form, as --trace-dir and tracepp write it. It is followed
    with the explicit semantics, without BDDs, and the model may have been edited since. If a step
    is not possible, the output says which and what is possible instead, and the exit code is 1.
    """
    session.draft({"replayed": None})
    loaded = session.load(model, defines)
    found = loaded.replay(trace)
    text = found.headline if session.settings.quiet else str(found)
    session.draft(session.provenance(loaded) | found.as_json(), text)
    return codes.DONE if found.complete else codes.FAILS

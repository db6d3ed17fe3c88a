"""The `export` command: writes a small state space to a file."""

from typing import Annotated

from typer import Argument, Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, Hidden, ModelPath, SavedSpace
from wms_symbolic.cli.session import Session
from wms_symbolic.reports.wording import counted


def export(
    session: Session,
    model: ModelPath,
    output: Annotated[str, Argument(metavar="OUT", help="A file that ends in .aut or .dot.")],
    force: Annotated[bool, Option("--force", help="Write the space however large it is.")] = False,
    load: SavedSpace = None,
    hide: Hidden = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Write a small state space to a file.

    An .aut file is for ltscompare, ltsinfo and ltsgraph, and a .dot file for Graphviz. State 0 is
    the initial one. More than 10,000,000 transitions are refused, and for .dot more than 100,000.
    The file appears whole or not at all, and replaces only an earlier export. With --hide, a label
    that is left without actions is tau, and transitions that become equal are written once.
    """

    session.draft({"states": None, "transitions": None, "file": None})
    space = session.space(session.load(model, defines), engine, load=load)
    transitions = space.export(output, force=force, hide=hide or ())
    states = space.count()
    text = f"wrote {counted(states, 'state')} and {counted(transitions, 'transition')} to {output}"
    fields = {"states": states, "complete": True, "transitions": transitions, "file": output}
    session.draft(fields, "" if session.settings.quiet else text)
    return codes.DONE

"""The `info` command."""

from itertools import count
from typing import Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import LimitReached

_TURNS, _TURN_WORK = 20, 1_500_000


def info(
    session: Session,
    model: ModelPath,
    full: Annotated[bool, Option("--full", help="Cut no table short.")] = False,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Show agents, slots, variable order and read/write matrix.

    A slot's values, and so its bits, are learnt by exploring. Without --timeout that ends after
    a fixed amount of work, about ten seconds' worth. The tables then show what has been found,
    marked as incomplete.
    """

    session.draft({"states": None})
    space = session.space(session.load(model, defines), engine)

    def draft() -> None:
        structure = space.info()
        text = "\n".join(structure.summary()) if session.settings.quiet else structure.text(full)
        session.draft(structure.as_json(), text)

    try:
        for turn in count(1):
            if space.explore(work=_TURN_WORK):
                break
            if session.settings.timeout is None and turn == _TURNS:
                session.warn("note: exploring was cut short; with --timeout it goes on that long")
                break
            draft()
    except LimitReached:
        draft()
        raise
    draft()
    return codes.DONE

"""The `info` command."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath

if TYPE_CHECKING:
    from wms_symbolic.cli.session import Session

_ENOUGH_SECONDS = 10
_FIRST_TURN = 0.25


def info(
    session: "Session",
    model: ModelPath,
    full: Annotated[bool, Option("--full", help="Cut no table short.")] = False,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Show agents, slots, variable order and read/write matrix.

    A slot's values, and so its bits, are learnt by exploring. Without --timeout that ends after
    about ten seconds, and the tables then show what has been found, marked as incomplete.
    """
    from wms_symbolic.errors import LimitReached

    session.draft({"states": None})
    space = session.space(session.load(model, defines), engine)

    def draft() -> None:
        structure = space.info()
        text = "\n".join(structure.summary()) if session.settings.quiet else structure.text(full)
        session.draft(structure.as_json(), text)

    seconds = _FIRST_TURN
    try:
        while not space.explore(seconds):
            if session.settings.timeout is None and session.monitor.seconds > _ENOUGH_SECONDS:
                reason = f"exploring was cut short after {_ENOUGH_SECONDS} s"
                session.warn(
                    f"note: {session.monitor.stopped(reason)}; --timeout sets another time"
                )
                break
            draft()
            seconds = min(2 * seconds, 1)
    except LimitReached:
        draft()
        raise
    draft()
    return codes.DONE

"""The `info` command: shows how a model is taken apart and encoded, or why it is slow."""

from math import inf
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, ModelPath, SavedSpace
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import LimitReached

if TYPE_CHECKING:
    from wms_symbolic.api.state_spaces import StateSpace

_TURNS, _TURN_WORK = 20, 1_500_000  # the answer is drafted after each turn, in case of a stop
_FIRST_WORK = 50_000
_ENDLESS_ROUNDS = 5_000_000  # of one evaluation of a summand, which may never end
_CUT_SHORT = "note: exploring was cut short; with --timeout it goes on that long"


class _Abandoned(Exception):
    """Ends an evaluation from within. The space mends itself after that, as after Ctrl-C."""


def info(
    session: Session,
    model: ModelPath,
    full: Annotated[bool, Option("--full", help="Cut no table short.")] = False,
    profile: Annotated[
        bool,
        Option(
            "--profile",
            help="Show instead why the model is slow: its costliest variables and summands.",
        ),
    ] = False,
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Show how a model is read and encoded, or why it is slow.

    A slot's values, and so its bits, are learnt by exploring. Without --timeout that ends after
    a fixed amount of work, about ten seconds' worth. The tables then show what has been found,
    marked as incomplete.
    """

    session.draft({"states": None, **({"profile": None} if profile else {})})
    space = session.space(session.load(model, defines), engine, load=load)
    if profile:
        return _profile(session, space, full)

    def draft() -> None:
        structure = space.info()
        text = "\n".join(structure.summary()) if session.settings.quiet else structure.text(full)
        session.draft(structure.as_json(), text)

    meter = session.monitor.meter  # a turn can take far more work than it is given
    end = meter.total + _TURNS * _TURN_WORK if session.settings.timeout is None else inf
    try:
        while meter.total < end:
            is_complete = space.explore(work=min(_TURN_WORK, _FIRST_WORK + meter.total))
            draft()
            if is_complete:
                return codes.DONE
    except LimitReached:
        draft()
        raise
    session.warn(_CUT_SHORT)
    return codes.DONE


def _profile(session: Session, space: "StateSpace", full: bool) -> int:
    """The answer is drafted as the work doubles. Even a summand that never returns gets one."""
    from wms_symbolic.api.given_limits import explain_search

    monitor, meter = session.monitor, session.monitor.meter
    explain_search(monitor, space.model.network, hint=False)
    start, is_timed = meter.total, session.settings.timeout is not None
    end = inf if is_timed else start + _TURNS * _TURN_WORK

    def draft() -> None:
        found = space.profile()
        fields = {"states": found.states, "complete": found.complete, "profile": found.as_json()}
        session.draft(fields, found.verdict if session.settings.quiet else found.text(full))

    def poll() -> None:
        try:
            monitor.enforce()
        except LimitReached as limit:
            raise _Abandoned from limit
        if not is_timed and (meter.ledger.open()[2] > _ENDLESS_ROUNDS or meter.total > end):
            raise _Abandoned

    try:
        with meter.effort.polling(poll):
            while meter.total < end:
                work = min(_FIRST_WORK + meter.total - start, end - meter.total)
                is_complete = space.explore(work=work)
                draft()
                if is_complete:
                    return codes.DONE
    except (LimitReached, _Abandoned) as stop:
        draft()
        if limit := stop if isinstance(stop, LimitReached) else stop.__cause__:
            raise limit from None
    session.warn(_CUT_SHORT)
    return codes.DONE

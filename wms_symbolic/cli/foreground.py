"""Runs a command in the main thread, in place of the watchdog: for one that explores nothing.

Ctrl-C and the limits then reach the command as exceptions, wherever it is. So it can keep what it
has, or go back to its prompt, and it can read from the terminal.
"""

import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from wms_symbolic.api.given_limits import monitor_for
from wms_symbolic.cli import codes
from wms_symbolic.cli.console import Console
from wms_symbolic.cli.messages import Draft, End, Message, Text
from wms_symbolic.cli.options import Settings
from wms_symbolic.cli.session import Session
from wms_symbolic.cli.workers import Command, run_to_end
from wms_symbolic.errors import InputError
from wms_symbolic.recursion import deep_recursion
from wms_symbolic.system.monitor import Progress

_FIRST_LOOK = 0.25  # seconds; shorter work never pays for importing psutil
_INTERVAL = 0.1


def run_in_foreground(command: Command, settings: Settings, order: Sequence[str | None]) -> int:
    """Gives the exit code. The limits hold only where the command is `limited`."""
    console = Console(settings)
    try:
        monitor = monitor_for(settings.timeout, settings.memory_limit)
    except InputError as error:
        console.write(str(error), aside=True)
        return codes.BAD_INPUT
    draft, end, unwritten = Draft({}, ""), End(codes.INTERRUPTED), list[OSError]()

    def show(message: Message) -> None:
        nonlocal draft, end
        match message:
            case Text(text, aside):
                with _held_back():
                    console.write(text, aside)
            case Draft():
                draft = message
            case Progress() if not unwritten:
                console.show_progress(message, monitor.seconds)
            case End():
                end = message

    def run(session: Session) -> int:
        try:
            return command(session)
        except KeyboardInterrupt:
            return codes.INTERRUPTED
        except OSError as error:
            unwritten.append(error)
            return codes.BAD_INPUT

    signal.signal(signal.SIGINT, signal.default_int_handler)
    deep_recursion(run_to_end)(Session(settings, order, monitor, show), run)
    if unwritten:
        raise unwritten[0]
    if end.code == codes.INTERRUPTED:
        end = end._replace(reason="interrupted")
    console.conclude(draft, end, monitor.progress)
    return end.code


@contextmanager
def limited(session: Session, anew: bool = True) -> Iterator[None]:
    """In here, progress is shown, and LimitReached may be raised anywhere. Time counts `anew`."""
    monitor = session.monitor
    if anew:
        monitor.restart()
    if not hasattr(signal, "setitimer"):  # on Windows, a limit strikes only between steps
        yield
        return

    def look(*_: object) -> None:
        session.send(monitor.progress)
        monitor.enforce()
        signal.setitimer(signal.ITIMER_REAL, _INTERVAL)

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, min(_FIRST_LOOK, monitor.timeout or _FIRST_LOOK))
    try:
        yield
    finally:
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0)


@contextmanager
def _held_back() -> Iterator[None]:
    """A look at the limits waits, since it must not write within another write."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGALRM])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)

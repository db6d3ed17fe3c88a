"""Shows a command's progress and answer, and ends the run at a limit or on Ctrl-C.

The command stops by itself at a limit if it can. But no BDD operation can be interrupted, and nor
can a user's equations, so the command runs beside this loop, which can answer without it.
"""

import signal
from collections.abc import Sequence
from queue import Empty, SimpleQueue

from wms_symbolic.api.given_limits import monitor_for
from wms_symbolic.cli import codes
from wms_symbolic.cli.console import Console
from wms_symbolic.cli.messages import Draft, End, Message, Text
from wms_symbolic.cli.options import Settings
from wms_symbolic.cli.session import Session
from wms_symbolic.cli.workers import Command, working
from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.system.monitor import Monitor, Progress

_FIRST_LOOK = 0.25  # seconds; a shorter run never pays for importing psutil
_INTERVAL = 0.1
_GRACE = 0.3  # for the command to stop by itself, with all that it has found


def watch(
    command: Command,
    settings: Settings,
    arguments: Sequence[str],
    engine: str | None,
    limited: bool = True,
) -> int:
    """Run a command that uses this BDD engine, and give the exit code.

    Unless it is `limited`, the limits in `settings` are for the command to apply.
    """
    console = Console(settings)
    try:
        monitor = monitor_for(settings.timeout, settings.memory_limit)
    except InputError as error:
        console.write(str(error), aside=True)
        return codes.BAD_INPUT
    if not limited:
        monitor = Monitor()
    inbox: SimpleQueue[Message] = SimpleQueue()
    signal.signal(signal.SIGINT, lambda *_: inbox.put(End(codes.INTERRUPTED, "interrupted")))
    session = Session(settings, arguments, monitor, inbox.put)
    with working(session, command, engine) as pid:
        return _Watchdog(monitor, pid, console).follow(inbox)


class _Watchdog:
    def __init__(self, monitor: Monitor, pid: int | None, console: Console) -> None:
        self._monitor = monitor
        self._pid = pid
        self._console = console
        self._draft = Draft({}, "")
        self._next_look = _FIRST_LOOK
        self._overdue: float | None = None

    def follow(self, inbox: SimpleQueue[Message]) -> int:
        while True:
            match self._next(inbox):
                case Text(text, aside):
                    self._console.write(text, aside)
                case Draft() as draft:
                    self._draft = draft
                case Progress() as progress:
                    self._monitor.progress = progress
                case End(code, reason) as end:
                    if code == codes.INTERRUPTED:
                        end = end._replace(reason=str(self._monitor.stopped(str(reason))))
                    self._console.conclude(self._draft, end, self._monitor.progress)
                    return code

    def _next(self, inbox: SimpleQueue[Message]) -> Message:
        while True:
            if self._monitor.seconds >= self._next_look and inbox.empty():
                self._next_look = self._monitor.seconds + _INTERVAL
                self._console.show_progress(self._monitor.progress, self._monitor.seconds)
                if limit := self._limit_past_grace():
                    return End.at(limit)
            try:
                return inbox.get(timeout=max(self._next_look - self._monitor.seconds, 0))
            except Empty:
                continue

    def _limit_past_grace(self) -> LimitReached | None:
        monitor = self._monitor
        try:
            monitor.enforce(self._pid)
        except LimitReached as limit:
            self._overdue = self._overdue or monitor.seconds + _GRACE
            return limit if monitor.seconds >= self._overdue else None
        self._overdue = None
        return None

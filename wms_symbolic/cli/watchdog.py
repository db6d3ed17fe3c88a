"""Shows a command's progress and answer, and ends the run at a limit or on Ctrl-C.

The command stops by itself at a limit if it can. But no BDD operation can be interrupted, and nor
can a user's equations, so the command runs beside this loop, which can answer without it.
"""

import signal
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf
from queue import Empty, SimpleQueue

from wms_symbolic.api.given_limits import monitor_for
from wms_symbolic.cli import codes
from wms_symbolic.cli.console import Console
from wms_symbolic.cli.ending import Ending
from wms_symbolic.cli.messages import Details, Draft, End, Message, Text
from wms_symbolic.cli.options import Settings
from wms_symbolic.cli.session import Session
from wms_symbolic.cli.workers import Command, working
from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.reports.files.revisions import Backlog, Revision
from wms_symbolic.system.monitor import Monitor, Progress

_FIRST_LOOK = 0.25  # seconds; a shorter run never pays for importing psutil
_INTERVAL = 0.1
_GRACE = 0.3  # for the command to stop by itself, with all that it has found


def watch(
    command: Command,
    settings: Settings,
    order: Sequence[str | None],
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
    signal.signal(signal.SIGINT, lambda *_: inbox.put(End(codes.INTERRUPTED)))
    session = Session(settings, order, monitor, inbox.put)
    with working(session, command, engine) as pid:
        draft, ending, backlog = Draft({}, ""), Ending(session, pid, console), Backlog()
        for message in _messages(inbox, monitor, pid, console):
            match message:
                case Text(text, aside):
                    console.write(text, aside)
                case Draft():
                    draft = message
                case Revision():
                    backlog.note(message)
                    if not message.is_written:
                        ending.catch_termination()
                case Progress():
                    monitor.progress = message
                case Details(lines):
                    monitor.details = partial(tuple, lines)
            if (end := ending.after(message)) is not None:
                break
        assert end is not None
        if end.code == codes.INTERRUPTED:
            stop = monitor.stopped("interrupted")
            end = end._replace(reason=stop.reason, details=stop.details)
        for unwritten in backlog.write():
            if end.error is None:  # the first error is the one to tell
                console.write(str(unwritten), aside=True)
                draft = draft._replace(code=codes.BAD_INPUT)
        console.conclude(draft, end, monitor.progress)
        return codes.worst([end.code, draft.code]) if end.code == codes.LIMIT else end.code


def _messages(
    inbox: SimpleQueue[Message], monitor: Monitor, pid: int | None, console: Console
) -> Iterator[Message]:
    """Those of the command, and an End if it stays past a limit. Meanwhile shows its progress."""
    next_look, overdue = _FIRST_LOOK, inf
    while True:
        if monitor.seconds >= next_look and inbox.empty():
            next_look = monitor.seconds + _INTERVAL
            console.show_progress(monitor.progress, monitor.seconds)
            try:
                monitor.enforce(pid)
                overdue = inf
            except LimitReached as limit:
                overdue = min(overdue, monitor.seconds + _GRACE)
                if monitor.seconds >= overdue:
                    yield End.at(limit)
        with suppress(Empty):
            yield inbox.get(timeout=max(next_look - monitor.seconds, 0))

"""Runs a command beside the watchdog: in a thread or a process, and tells how it has ended."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NoReturn, TypeAlias

from wms_symbolic import machine
from wms_symbolic.api.given_limits import exhaustion_as_limit
from wms_symbolic.cli import codes
from wms_symbolic.cli.messages import Details, End, Halted, Message, Saving
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import InputError, LimitReached
from wms_symbolic.recursion import start_deep, start_thread, too_deep

Command: TypeAlias = Callable[[Session], int]

_RELAY_STACK = 1 << 18
_REPORT_SECONDS = 0.05
_DETAIL_PAUSE = 200  # times the processor time that the last details took


@contextmanager
def working(session: Session, command: Command, engine: str | None) -> Iterator[int | None]:
    """Runs the command meanwhile, and gives the number of its process if it has its own.

    A thread starts faster, and does wherever long operations let other threads run, as OxiDD's do.
    CUDD's hold the interpreter's lock. And under a `ulimit`, both engines end their process if an
    allocation fails. A child's messages come through a pipe, as if the session ran here.
    """
    if not hasattr(os, "fork") or (engine != "cudd" and machine.address_limit() is None):
        start_deep(partial(run_to_end, session, command))  # which ends with the process
        yield None
        return
    reading, writing = os.pipe()
    if (pid := os.fork()) == 0:
        os.close(reading)
        _serve(session, command, writing)
    os.close(writing)
    start_thread(partial(_relay, session, reading), _RELAY_STACK)
    try:
        yield pid
    finally:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)


def start_rescue(session: Session, pid: int | None) -> None:
    """Has the session's `rescue` called, in the process where the command runs."""
    if pid is not None:
        os.kill(pid, signal.SIGUSR1)
    elif session.rescue is not None:
        start_deep(session.rescue)


def run_to_end(session: Session, command: Command) -> None:
    """Sends an End, whatever happens, unless it is halted."""
    with suppress(Halted):
        end = _outcome(session, command)
        session.send(session.monitor.progress)
        session.send(end)


def _outcome(session: Session, command: Command) -> End:
    try:
        with exhaustion_as_limit(session.monitor):
            end = End(command(session))
    except LimitReached as limit:
        end = End.at(limit)
    except (InputError, RecursionError) as error:
        end = _refusal(session, error if isinstance(error, InputError) else too_deep())
    except Halted:
        raise
    except BaseException as error:  # a panic in OxiDD is no Exception
        message = f"internal error: {type(error).__name__}: {error}"
        if session.settings.verbose > 1:
            import traceback

            session.complain("".join(traceback.format_exception(error)))
        session.complain(f"{message}\n  hint: this is a bug in wms-symbolic; -vv shows where it is")
        end = End(codes.INTERNAL_ERROR, error={"message": message})
    return end


def _refusal(session: Session, error: InputError) -> End:
    session.refuse(error)
    return End(codes.BAD_INPUT, error=error.as_json())


def _serve(session: Session, command: Command, descriptor: int) -> NoReturn:
    """The child's life. If the parent is gone, the next report of progress ends it."""
    import pickle

    def send(message: Message) -> None:
        with lock:
            pipe.write(pickle.dumps(message))
            pipe.flush()

    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGUSR1, lambda *_: start_rescue(session, None))
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        lock = threading.Lock()
        with open(descriptor, "wb") as pipe:
            session.send = send
            start_deep(partial(run_to_end, session, command))
            due = time.monotonic() + 5 * _REPORT_SECONDS
            while True:
                time.sleep(_REPORT_SECONDS)
                send(session.monitor.progress)
                if session.rescue is not None:  # the parent then takes this signal for Ctrl-C
                    signal.signal(signal.SIGTERM, signal.SIG_IGN)
                if time.monotonic() >= due:
                    start = time.thread_time()
                    send(Details(session.monitor.details()))
                    due = time.monotonic() + min(_DETAIL_PAUSE * (time.thread_time() - start), 1)
    finally:
        os._exit(codes.INTERNAL_ERROR)


def _relay(session: Session, descriptor: int) -> None:
    import pickle

    with open(descriptor, "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            session.send(pickle.load(pipe))
    session.send(End(codes.LIMIT, "the engine's process ended, most likely for lack of memory"))
    session.send(Saving.OVER)

"""Runs a command beside the watchdog: in a thread, or in a process."""

import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NoReturn, TypeAlias

from wms_symbolic import machine
from wms_symbolic.cli import codes
from wms_symbolic.cli.messages import End, Message
from wms_symbolic.cli.session import Session
from wms_symbolic.recursion import start_deep, start_thread

Command: TypeAlias = Callable[[Session], int]

_RELAY_STACK = 1 << 18
_REPORT_SECONDS = 0.05


class ThreadWorker:
    """Enough wherever long operations let other threads run, as OxiDD's do."""

    def __init__(self, session: Session, command: Command) -> None:
        self.pid = os.getpid()
        start_deep(partial(session.run, command))

    def stop(self) -> None:
        """The thread ends with the process."""


class ProcessWorker:
    """For CUDD, whose operations hold the interpreter's lock; and for a `ulimit` on memory, since
    both engines end the process if an allocation fails.

    The child's messages come through a pipe, and are passed on as if the session ran here.
    """

    def __init__(self, session: Session, command: Command) -> None:
        reading, writing = os.pipe()
        self.pid = os.fork()
        if self.pid == 0:
            os.close(reading)
            _serve(session, command, writing)
        os.close(writing)
        start_thread(partial(_relay, session, reading), _RELAY_STACK)

    def stop(self) -> None:
        import signal

        os.kill(self.pid, signal.SIGKILL)
        os.waitpid(self.pid, 0)


def start(session: Session, command: Command, engine: str | None) -> ThreadWorker | ProcessWorker:
    """A thread starts faster, so a process is for where a thread would not do."""
    if hasattr(os, "fork") and (engine == "cudd" or machine.address_limit() is not None):
        return ProcessWorker(session, command)
    return ThreadWorker(session, command)


def _serve(session: Session, command: Command, descriptor: int) -> NoReturn:
    """The child's life. If the parent is gone, the next report of progress ends it."""
    import pickle
    import signal
    import time

    def send(message: Message) -> None:
        with lock:
            pipe.write(pickle.dumps(message))
            pipe.flush()

    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        lock = threading.Lock()
        with open(descriptor, "wb") as pipe:
            session.send = send
            ThreadWorker(session, command)
            while True:
                time.sleep(_REPORT_SECONDS)
                send(session.monitor.progress)
    finally:
        os._exit(codes.INTERNAL_ERROR)


def _relay(session: Session, descriptor: int) -> None:
    import pickle

    with open(descriptor, "rb") as pipe, suppress(EOFError, pickle.UnpicklingError):
        while True:
            session.send(pickle.load(pipe))
    session.send(End(codes.LIMIT, "the engine's process ended, most likely for lack of memory"))

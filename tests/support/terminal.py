"""Runs the command on a pseudo-terminal, and types at its prompt."""

import os
import re
import select
import subprocess
import sys
import time

import psutil
import pytest

from tests.support.command import ROOT

pty = pytest.importorskip("pty")

# Makes standard input the controlling terminal, so that Ctrl-C there sends its signal.
_START = """\
import fcntl, termios
fcntl.ioctl(0, termios.TIOCSCTTY, 0)
from wms_symbolic.cli import main
main()
"""
_PROMPT = r"(?m)^\d+> \Z"
_PATIENCE = 60


class Terminal:
    """`streams` may send `stdout` or `stderr` elsewhere."""

    def __init__(self, *arguments, **streams):
        self._screen, line = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", _START, *map(str, arguments)],
            **{"stdin": line, "stdout": line, "stderr": line, **streams},
            env={**os.environ, "TERM": "vt100", "PYTHONPATH": str(ROOT), "INPUTRC": os.devnull},
            start_new_session=True,
            text=True,
        )
        os.close(line)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        self.hang_up()

    def hang_up(self):
        if self._screen is not None:
            os.close(self._screen)
            self._screen = None

    def press(self, keys):
        os.write(self._screen, keys.encode(errors="surrogateescape"))

    def interrupt_the_prompt(self):
        """Python's `input` misses a signal that comes after its prompt, but before it waits."""
        while psutil.Process(self.process.pid).status() != psutil.STATUS_SLEEPING:
            time.sleep(0.01)
        self.press("\x03")

    def read(self, until=_PROMPT):
        """What appears, up to a match or, without a pattern, to the end."""
        raw, text = b"", ""
        while until is None or not re.search(until, text):
            assert select.select([self._screen], [], [], _PATIENCE)[0], text
            try:
                more = os.read(self._screen, 1 << 16)
            except OSError:  # how Linux tells that the other side is closed
                more = b""
            if not more:
                assert until is None, text
                break
            raw += more
            text = re.sub(r"\x1b\[[?\d]*\w|\r(?=\n)", "", raw.decode(errors="replace"))
        assert "Traceback" not in text, text
        assert "internal error" not in text, text
        return text

    def type(self, line):
        """The answer, with the next prompt."""
        self.press(f"{line}\n")
        return self.read(r"\n(.*\r)?\d+> \Z").partition("\n")[2]

    def leave(self, keys="quit\n"):
        """The exit code and the last output."""
        self.press(keys)
        text = self.read(None)
        return self.process.wait(_PATIENCE), text

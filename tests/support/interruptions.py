"""Stops some work at a chosen line of the package, as Ctrl-C or a lack of memory can."""

import sys
from collections import Counter
from contextlib import contextmanager

from tests.support.command import ROOT

PACKAGE = str(ROOT / "wms_symbolic")


@contextmanager
def _traced(on_line, files):
    def line(frame, event, _):
        if event == "line":
            on_line((frame.f_code.co_filename, frame.f_lineno))
        return line

    def call(frame, *_):
        is_finaliser = frame.f_code.co_name == "__del__"  # Python ignores what those raise
        return line if frame.f_code.co_filename.startswith(files) and not is_finaliser else None

    earlier = sys.gettrace()
    sys.settrace(call)
    try:
        yield
    finally:
        sys.settrace(earlier)


def moments(work, parts):
    """The first and the last time that the work passes each line of these parts of the package."""
    assert all((ROOT / "wms_symbolic" / part).exists() for part in parts)
    passes = Counter()
    with _traced(lambda line: passes.update([line]), tuple(f"{PACKAGE}/{p}" for p in parts)):
        work()
    return [(line, time) for line, times in sorted(passes.items()) for time in sorted({1, times})]


def interrupt(work, moment):
    """Tells whether the work came to that moment."""
    chosen, left = moment

    def on_line(line):
        nonlocal left
        left -= line == chosen
        if not left:
            raise KeyboardInterrupt

    try:
        with _traced(on_line, chosen[0]):
            work()
    except KeyboardInterrupt:
        return True
    return False

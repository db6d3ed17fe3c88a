"""Where the dialogue of `simulate` writes: to the terminal, and long answers a page at a time."""

import io
import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from wms_symbolic.api.simulating.choices import PAGE, Choice, choice_lines
from wms_symbolic.reports.wording import counted


@contextmanager
def on_the_terminal(is_reserved: bool) -> Iterator[None]:
    """Sends standard output to standard error, if that keeps the dialogue out of the answer."""
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # a terminal may send bytes of another encoding
    if not sys.stderr.isatty() or (sys.stdout.isatty() and not is_reserved):
        yield
        return
    answer = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(answer, 1)
        os.close(answer)


def choice_pages(choices: Sequence[Choice], basic: int = 0) -> Iterator[str]:
    """A new page starts after the `basic` ones."""
    first, width = 0, shutil.get_terminal_size().columns - 1
    while first < len(choices):
        end = min(first + PAGE, basic if first < basic else len(choices))
        lines = list(choice_lines(choices[first:end], width))
        if left := len(choices) - end:
            how = ", in which several steps happen at once" if end == basic else ""
            lines.append(f"  and {left:,} more{how}: type `more`, or `list TEXT`")
        yield "\n".join(lines)
        first = end


def line_pages(lines: Sequence[str], size: int) -> Iterator[str]:
    for first in range(0, len(lines), size):
        left = len(lines) - first - size
        more = [f"  and {counted(left, 'more line')}: type `more`"] if left > 0 else []
        yield "\n".join([*lines[first : first + size], *more])

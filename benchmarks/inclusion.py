"""mCRL2's side of `refines`: both state spaces are written out, and ltscompare reads them.

Each of those three steps counts with its best variant. None runs for longer than the best so far.
"""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.baseline import LINEARISERS, texts
from benchmarks.measurements import Measurement
from benchmarks.rows import Row
from wms_symbolic.batch.running.pipelines import Command, Limits, Run, run

_FORMATS = {".aut": (), ".lts": ("--no-info",)}
_PREORDERS = ("-pweak-trace-ac",), ("-pweak-trace-ac", "--strategy=depth"), ("-pweak-trace",)
_EXIT_CODES = {b"true": "exit 0", b"false": "exit 1"}


def measure_inclusion(row: Row, memory: float | None, timeout: float) -> Measurement:
    """The answer is the exit code that `refines` should have. The row hides no actions."""
    with tempfile.TemporaryDirectory(prefix="wms-symbolic-") as folder:
        limits = Limits(timeout, memory)
        tried = [_through(row, Path(folder, "space" + ending), limits) for ending in _FORMATS]
    return min(tried, key=lambda each: (each.status != "done", each.seconds))


def _through(row: Row, scratch: Path, limits: Limits) -> Measurement:
    """With files of the format of `scratch`."""
    assert row.spec is not None
    write = "lps2lts", "--cached", *_FORMATS[scratch.suffix], "/dev/stdin", str(scratch)
    whole, files, names = Run("done"), [], []
    for side, text in ("model", texts(row)[0]), ("spec", row.spec.text):
        files.append(scratch.with_stem(side))
        writers = [[("mcrl22lps", *flags), write] for flags in LINEARISERS[::-1]]
        ended, commands = _fastest(writers, text, limits, (scratch, files[-1]))
        whole = ended.after(whole)
        if whole.status != "done":
            return Measurement(whole.status, seconds=whole.seconds, message=whole.message)
        names.append(" ".join(commands[0]))
    comparers = [[("ltscompare", *flags, *map(str, files))] for flags in _PREORDERS]
    ended, commands = _fastest(comparers, "", limits)
    whole = ended.after(whole)
    tool = f"{' and '.join(names)} | lps2lts to {scratch.suffix} | {' '.join(commands[0][:-2])}"
    answer = _EXIT_CODES.get(whole.output.strip(), "")
    return Measurement(
        whole.status, answer, whole.seconds, whole.memory, tool=tool, message=whole.message
    )


def _fastest(
    variants: Sequence[Sequence[Command]],
    text: str,
    limits: Limits,
    kept: tuple[Path, Path] | None = None,
) -> tuple[Run, Sequence[Command]]:
    """The file that the winner wrote at the first path is `kept` at the second."""
    best = None
    for commands in variants:
        ended = run(commands, limits, text.encode(errors="replace"))
        if best is None or (ended.status == "done" and ended.seconds < (limits.timeout or 0)):
            best = ended, commands
            if ended.status == "done":
                limits = limits._replace(timeout=ended.seconds)
                if kept:
                    shutil.move(*kept)
    assert best is not None
    return best

"""Selects mCRL2's pipeline for a row and measures both sides, as far as those are not saved."""

import hashlib
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import wms_symbolic
from benchmarks.baseline import LINEARISERS, UNIT, Baseline, Pipeline
from benchmarks.inclusion import measure_inclusion
from benchmarks.inputs import command_line, make_input
from benchmarks.measurements import Measurement, Store, median
from benchmarks.results import BISIMILAR, LINEARISATION, Result
from benchmarks.rows import MODEL, Row
from benchmarks.selection import REWRITER, Selector
from benchmarks.suite import START_UP
from wms_symbolic.batch.comparing import side_by_side
from wms_symbolic.batch.running import own_runs
from wms_symbolic.batch.running.pipelines import Command, Limits, Run, run
from wms_symbolic.errors import InputError

IMPORTS = "import typer, oxidd"
USUAL_TIMEOUT = 60
_START_UP_REPEATS = 11
_PEER_SLACK = 4  # the selected pipeline has at least so many times its processor time
_EVALUATE = f"""\
import sys
sys.path.insert(0, sys.argv[1])
sys.set_int_max_str_digits(0)
from wms_symbolic import invariant, load, ltl
model = load("{MODEL}")
space = model.explore() if "space" in sys.argv[2] else None
print(eval(sys.argv[2]))
"""


class Options(NamedTuple):
    """`select`, `ours` and `mcrl2` tell which steps may run; `again` ignores saved wall times.

    `timeout` replaces the rows' own limits.
    """

    timeout: float | None = None
    cut_off: float = 20
    memory: float | None = None
    repeats: int = 3
    select: bool = True
    ours: bool = True
    mcrl2: bool = True
    again: bool = False


class Bench:
    def __init__(self, folder: Path, options: Options) -> None:
        self._options = options
        self._ours = Store(folder / "ours.csv")
        self._peer = Store(folder / "mcrl2.csv")
        self._selected = Store(folder / "selected.csv")
        self._candidates = Store(folder / "candidates.csv")
        self._fresh: set[tuple[Store, str]] = set()
        self.our_version = _code_digest()
        self.peer_version = _mcrl2_version()
        self._baseline = Baseline(options.memory, options.repeats)
        self._selector = Selector(self._candidates, self.peer_version, options.memory)

    def saved(self, row: Row) -> Result:
        """What is known of a row. mCRL2's side is None unless its best pipeline was measured."""
        parts = [self._saved_peer(question) for question in row.questions() if row.raced]
        peer = _total([part for part in parts if part]) if parts and all(parts) else None
        cause = self._ours.get(f"cause-{row.key}")
        reach = self._ours.get(_reach_key(row)) if row.beside_reach else None
        return Result(row, self._ours.get(row.key), peer, cause.answer if cause else "", reach)

    def selected(self, row: Row) -> list[Measurement]:
        """The saved selections for the row's questions."""
        found = (self._selected.get(question.key) for question in row.questions() if row.raced)
        return [selection for selection in found if selection]

    @property
    def unit(self) -> Measurement | None:
        return self._peer.get("unit")

    @property
    def imports(self) -> Measurement | None:
        return self._ours.get("imports")

    @property
    def rewriter(self) -> Measurement | None:
        return self._candidates.get(REWRITER)

    def measure(self, row: Row) -> None:
        timeout = self._options.timeout or row.timeout or USUAL_TIMEOUT
        for question in row.questions() if row.raced and self.peer_version else ():
            if row.spec is None:
                self._select(question)
                self._measure_peer(question, timeout)
            else:
                inclusion = partial(measure_inclusion, row, self._options.memory)
                self._keep(self._peer, row.key, row.name, timeout, inclusion)
        if row.beside_reach:
            search = partial(self._our_side, reach := row.reach())
            self._keep(self._ours, _reach_key(row), reach.name, timeout, search)
        self._keep(self._ours, row.key, row.name, timeout, partial(self._our_side, row))
        if row.table == START_UP:
            command = partial(self._process, [sys.executable, "-c", IMPORTS], row)
            self._keep(self._ours, "imports", IMPORTS, timeout, command)
        result = self.saved(row)
        if result.difference and row.raced and row.job and row.job.counting and not row.spec:
            self._keep(
                self._ours, f"cause-{row.key}", row.name, timeout, partial(self._cause, result)
            )

    def measure_unit(self, row: Row) -> None:
        """Every target in units depends on it, so it is repeated however long it takes."""

        def measure(timeout: float) -> Measurement:
            baselines = (Baseline(self._options.memory, 1) for _ in range(self._options.repeats))
            runs = [baseline.measure(row, UNIT, timeout) for baseline in baselines]
            return sorted(runs, key=lambda each: each.seconds)[len(runs) // 2]

        self._keep(self._peer, "unit", row.name, USUAL_TIMEOUT, measure)

    def _select(self, row: Row) -> None:
        cut_off, saved = self._options.cut_off, self._selected.get(row.key)
        if not self._options.select or (saved and saved.serves(self.peer_version, cut_off)):
            return
        try:
            best = self._selector.select(row, cut_off)
        except InputError as error:
            best = Measurement("error", message=error.message)
        self._selected.put(row.key, row.name, best._replace(version=self.peer_version))

    def _measure_peer(self, row: Row, timeout: float) -> None:
        best = self._selected.get(row.key)
        if best and best.status == "done" and best.version == self.peer_version:
            measure = partial(self._baseline.measure, row, Pipeline.read(best.tool))
            timeout = max(timeout, _PEER_SLACK * best.seconds)
            self._keep(self._peer, f"{row.key} {best.tool}", row.name, timeout, measure)

    def _saved_peer(self, row: Row) -> Measurement | None:
        """Where every candidate was cut off or has failed, there is nothing more to measure."""
        if row.spec is not None:
            return self._peer.get(row.key)
        best = self._selected.get(row.key)
        if best is None or best.status != "done":
            return best
        measured = self._peer.get(f"{row.key} {best.tool}")
        return measured if measured and measured.version == best.version else None

    def _keep(
        self,
        store: Store,
        key: str,
        name: str,
        timeout: float,
        make: Callable[[float], Measurement],
    ) -> None:
        """Makes and saves a measurement, if the saved one is out of date and its side may run."""
        options, saved = self._options, store.get(key)
        version = self.our_version if store is self._ours else self.peer_version
        if not (version and (options.ours if store is self._ours else options.mcrl2)):
            return
        again = options.again and (store, key) not in self._fresh
        if again or saved is None or not saved.serves(version, timeout):
            store.put(key, name, make(timeout)._replace(version=version, timeout=timeout))
            self._fresh.add((store, key))

    def _our_side(self, row: Row, timeout: float) -> Measurement:
        if row.command:
            with tempfile.TemporaryDirectory(prefix="wms-symbolic-") as folder:
                make_input(row, file := Path(folder, "file"), Limits(timeout, self._options.memory))
                return self._process(command_line(row, row.command, file), row, timeout)
        if row.python:
            home = str(Path(wms_symbolic.__file__).parent.parent)
            command = [sys.executable, "-P", "-c", _EVALUATE, home, row.python]
            return self._process(command, row, timeout)
        job = row.job
        assert job is not None
        once = partial(own_runs.answer, job, Limits(timeout, self._options.memory))
        ended = median(once(), once, self._repeats(row))
        answers = [ended.states] if job.counting else ended.verdicts.values()
        answer = " ".join(map(str, answers)).lower() if ended.status == "done" else ""
        return Measurement(ended.status, answer, ended.seconds, ended.memory, message=ended.message)

    def _process(self, command: Command, row: Row, timeout: float) -> Measurement:
        """The answer is what an expression prints, or a command's exit code."""

        def once() -> Run:
            files = {MODEL: row.job.model.text} if row.job else {}
            ended = run([command], Limits(timeout, self._options.memory), files=files)
            negative = bool(row.command) and ended.code == 1 and "Traceback" not in ended.errors
            return ended._replace(status="done", message="") if negative else ended

        ended = median(once(), once, self._repeats(row))
        answer = (
            ended.output.decode(errors="replace").strip() if row.python else f"exit {ended.code}"
        )
        return Measurement(ended.status, answer, ended.seconds, ended.memory, message=ended.message)

    def _repeats(self, row: Row) -> int:
        return _START_UP_REPEATS if row.table == START_UP else self._options.repeats

    def _cause(self, result: Result, timeout: float) -> Measurement:
        """It is linearisation if each other count is ours on some linearised text."""
        assert result.ours is not None
        if result.ours.answer == result.row.bisimilar:
            return Measurement("done", BISIMILAR)
        others = {result.row.expected, result.peer.answer if result.peer else ""}
        limits = Limits(timeout, self._options.memory)
        used = Pipeline.read(result.peer.tool).flags if result.peer else None
        ordered = sorted(LINEARISERS, key=lambda flags: flags != used)

        def explained(count: str) -> bool:
            theirs = side_by_side.Side("mCRL2", "done", count)
            linears = (self._baseline.linear(result.row, flags, timeout) for flags in ordered)
            causes = (side_by_side.cause(theirs, linear, "oxidd", limits) for linear in linears)
            return any(cause.kind == LINEARISATION for cause in causes)

        known = all(map(explained, sorted(others - {"", result.ours.answer})))
        return Measurement("done", LINEARISATION if known else "")


def _reach_key(row: Row) -> str:
    """Rows on one model share its search."""
    return f"reach-{row.reach().key}"


def _total(parts: Sequence[Measurement]) -> Measurement:
    """mCRL2's runs for several formulas, which need the model linearised only once."""
    if unfinished := [part for part in parts if part.status != "done"]:
        return unfinished[0]
    linearising = min(part.linearising for part in parts)
    return parts[0]._replace(
        answer=" ".join(part.answer for part in parts),
        seconds=linearising + sum(part.seconds - part.linearising for part in parts),
        memory=max(part.memory for part in parts),
    )


def _mcrl2_version() -> str:
    """Empty if mCRL2 is not on PATH."""
    printed = run([["mcrl22lps", "--version"]], Limits(60)).output.decode(errors="replace")
    return printed.partition("\n")[0].removeprefix("mcrl22lps ")


def _code_digest() -> str:
    files = sorted(Path(wms_symbolic.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return f"wms-symbolic {wms_symbolic.__version__} ({digest[:8]})"

"""Measures both sides of a row, unless they are saved, and judges the result."""

import hashlib
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import wms_symbolic
from benchmarks.baseline import LINEARISERS, Baseline, compile_trivial_rewriter
from benchmarks.measurements import Measurement, Store, median
from benchmarks.rows import START_UP, Row
from wms_symbolic.batch.comparing import side_by_side
from wms_symbolic.batch.comparing.printed_counts import Count
from wms_symbolic.batch.running import own_runs
from wms_symbolic.batch.running.pipelines import Command, Limits, run
from wms_symbolic.errors import InputError

IMPORTS = "import typer, oxidd"
_START_UP_REPEATS = 11
_LINEARISATION = "linearisation"


class Options(NamedTuple):
    """`ours` and `mcrl2` tell which sides may run; `again` ignores what is saved for those."""

    timeout: float = 60
    memory: float | None = None
    repeats: int = 3
    ours: bool = True
    mcrl2: bool = True
    lists: bool = False
    again: bool = False


class Result(NamedTuple):
    """A side is None if it has not been measured. `cause` is why two counts differ, if known."""

    row: Row
    ours: Measurement | None
    peer: Measurement | None
    cause: str = ""

    @property
    def difference(self) -> str:
        """Empty if our answer is that of the table and of mCRL2, as far as those have one."""
        if self.ours is None or self.ours.status != "done":
            return ""
        answer, others = self.ours.answer, []
        if self.row.expected not in ("", answer):
            others.append(f"the table has {self.row.expected}")
        if self.peer and (theirs := self.peer.answer):
            same = Count(theirs).order(int(answer)) == 0 if answer.isdigit() else answer == theirs
            others += [] if same else [f"mCRL2 has {theirs}"]
        return ", ".join([f"we have {answer}", *others]) if others else ""

    @property
    def wrong(self) -> bool:
        """A difference that linearisation does not explain, or a run of ours that broke."""
        broke = self.ours is not None and self.ours.status == "failed"
        return broke or (bool(self.difference) and self.cause != _LINEARISATION)

    @property
    def ratio(self) -> float | None:
        """mCRL2's time over ours, where at least one has an answer.

        A side without an answer counts as having needed its whole time limit.
        """
        ours, peer = self.ours, self.peer
        if not (ours and peer and peer.status in ("done", "timeout")):
            return None
        if ours.status == "done":
            return peer.seconds / ours.seconds
        return peer.seconds / ours.timeout if peer.status == "done" else None


class Bench:
    def __init__(self, folder: Path, options: Options) -> None:
        self._options = options
        self._ours = Store(folder / "ours.csv")
        self._peer = Store(folder / "mcrl2.csv")
        self._baseline = Baseline(options.memory, options.repeats, self._compiling)
        self._fresh: set[tuple[Store, str]] = set()
        self.our_version = _code_digest()
        self.peer_version = _mcrl2_version()

    def result(self, row: Row) -> Result:
        options = self._options
        timeout = row.timeout or options.timeout
        mine = self._kept(self._ours, row.key, row.name, timeout, partial(self._our_side, row))
        if row.table == START_UP:
            imports = partial(self._command, [sys.executable, "-c", IMPORTS])
            return Result(row, mine, self._kept(self._ours, "imports", IMPORTS, timeout, imports))
        if row.listed and not options.lists:
            return Result(row, mine, self._peer.get(row.key))
        parts = [
            self._kept(self._peer, part.key, part.name, timeout, partial(self._peer_side, part))
            for part in row.parts()
        ]
        peer = _total([part for part in parts if part]) if all(parts) else None
        result = Result(row, mine, peer._replace(answer="") if peer and row.baseline else peer)
        if result.difference and row.job and row.job.counting and not row.baseline:
            find = partial(self._cause, result)
            found = self._kept(self._ours, f"cause-{row.key}", row.name, timeout, find)
            return result._replace(cause=found.answer if found else "")
        return result

    def _kept(
        self,
        store: Store,
        key: str,
        name: str,
        timeout: float,
        make: Callable[[float], Measurement],
    ) -> Measurement | None:
        """The saved measurement, made first if it is out of date and its side may run."""
        options, saved = self._options, store.get(key)
        version = self.our_version if store is self._ours else self.peer_version
        if not (version and (options.ours if store is self._ours else options.mcrl2)):
            return saved
        again = options.again and (store, key) not in self._fresh
        if again or saved is None or not saved.serves(version, timeout):
            store.put(key, name, make(timeout)._replace(version=version, timeout=timeout))
            self._fresh.add((store, key))
        return store.get(key)

    def _our_side(self, row: Row, timeout: float) -> Measurement:
        if (job := row.job) is None:
            return self._command([*own_runs.COMMAND, "--help"], timeout)
        once = partial(own_runs.answer, job, Limits(timeout, self._options.memory))
        repeats = _START_UP_REPEATS if row.table == START_UP else self._options.repeats
        ended = median(once(), once, repeats)
        answers = [ended.states] if job.counting else ended.verdicts.values()
        answer = " ".join(map(str, answers)).lower() if ended.status == "done" else ""
        return Measurement(ended.status, answer, ended.seconds, ended.memory, message=ended.message)

    def _peer_side(self, row: Row, timeout: float) -> Measurement:
        try:
            return self._baseline.measure(row, timeout)
        except InputError as error:
            return Measurement("error", message=error.message)

    def _command(self, command: Command, timeout: float) -> Measurement:
        once = partial(run, [command], Limits(timeout, self._options.memory))
        ended = median(once(), once, _START_UP_REPEATS)
        return Measurement(ended.status, "", ended.seconds, ended.memory, message=ended.message)

    def _compiling(self) -> float:
        name = "compiling a trivial rewriter"
        cost = self._kept(self._peer, "rewriter", name, 0, lambda _: compile_trivial_rewriter())
        assert cost is not None
        return cost.seconds

    def _cause(self, result: Result, timeout: float) -> Measurement:
        """Linearisation, if each count that differs from ours is ours on some linearised text."""
        assert result.ours is not None
        self._baseline.turn_to(result.row)
        others = {result.row.expected, result.peer.answer if result.peer else ""}
        limits = Limits(timeout, self._options.memory)

        def explained(count: str) -> bool:
            theirs = side_by_side.Side("mCRL2", "done", count)
            linears = (self._baseline.linear(flags, timeout) for flags in LINEARISERS)
            causes = (side_by_side.cause(theirs, linear, "oxidd", limits) for linear in linears)
            return any(cause.kind == _LINEARISATION for cause in causes)

        known = all(map(explained, sorted(others - {"", result.ours.answer})))
        return Measurement("done", _LINEARISATION if known else "")

    @property
    def rewriter(self) -> Measurement | None:
        return self._peer.get("rewriter")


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
    printed = run([["mcrl22lps", "--version"]], Limits(10)).output.decode(errors="replace")
    return printed.partition("\n")[0].removeprefix("mcrl22lps ")


def _code_digest() -> str:
    files = sorted(Path(wms_symbolic.__file__).parent.rglob("*.py"))
    digest = hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()
    return f"wms-symbolic {wms_symbolic.__version__} ({digest[:8]})"

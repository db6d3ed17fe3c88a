"""Finds mCRL2's best time for a question, without running any candidate for longer than that."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf
from operator import attrgetter
from typing import NamedTuple

from benchmarks.measurements import SHORT_SECONDS, Measurement, median
from benchmarks.rows import Row
from wms_symbolic.batch.comparing import mcrl2_tools
from wms_symbolic.batch.comparing.written_constants import text_with
from wms_symbolic.batch.running.pipelines import Command, Limits, Run

LINEARISERS: tuple[tuple[str, ...], ...] = ("-n",), ()
_LPS2LTS = "lps2lts", "--cached", "--verbose"
_COMPILING = "-rjittyc"
_FIRST_SECONDS = 2
_GROWTH = 4
_SECONDS = attrgetter("seconds")
_NO_COMPILER_IS_FASTER = 1  # seconds; below this, the cost of compiling is not even measured


class _Attempt(NamedTuple):
    """`run` is the tool's alone, without the linearisation."""

    flags: tuple[str, ...]
    tool: Command
    linear: Run
    run: Run
    answer: str

    @property
    def status(self) -> str:
        return self.run.status

    @property
    def seconds(self) -> float:
        return self.linear.seconds + self.run.seconds


class Baseline:
    """Keeps the linear processes of the last model, since a table lists a model's rows together."""

    def __init__(self, memory: float | None, repeats: int, compiling: Callable[[], float]) -> None:
        """`compiling` gives the seconds that the smallest rewriter takes to compile."""
        self._memory = memory
        self._repeats = repeats
        self._compiling = compiling
        self._text = ""
        self._linear: dict[tuple[str, ...], Run] = {}
        self._better: tuple[str, ...] | None = None  # once a long run has shown it for this model

    def measure(self, row: Row, timeout: float) -> Measurement:
        """The best pipeline for a row with at most one formula.

        Time is given out in growing rounds, so that a candidate which never ends costs little.
        """
        assert row.job is not None
        formula = row.job.formulas[0].source.text if row.job.formulas else None
        self.turn_to(row)
        tried: dict[tuple[tuple[str, ...], Command], _Attempt] = {}
        for allowed in _rounds(max(row.peer_seconds or 0, _FIRST_SECONDS), timeout):
            if best := self._round(_tools(row), formula, allowed, allowed == timeout, tried):
                flags, tool, linear = best[:3]
                again = partial(self._attempt, flags, tool, linear, formula, timeout)
                best = median(best, again, self._repeats)
                if best.run.seconds >= SHORT_SECONDS:
                    self._better = flags
                whole = best.run.after(linear)
                name = " ".join(["mcrl22lps", *flags, "|", *tool])
                return Measurement(
                    "done", best.answer, whole.seconds, whole.memory, timeout, linear.seconds, name
                )
        runs = [attempt.run for attempt in tried.values()] or list(self._linear.values())
        if any(run.status == "timeout" for run in runs):
            return Measurement("timeout", seconds=timeout, timeout=timeout)
        return Measurement(runs[0].status, timeout=timeout, message=runs[0].message)

    def turn_to(self, row: Row) -> None:
        assert row.job is not None
        text = text_with(row.job.model, row.job.constants)
        if text != self._text:
            self._text, self._linear, self._better = text, {}, None

    def linear(self, flags: tuple[str, ...], seconds: float) -> Run:
        """The model linearised; again only if it was cut off, and now has more time."""
        linearise = partial(mcrl2_tools.linearise, self._text, flags, Limits(seconds, self._memory))
        known = self._linear.get(flags)
        if known is None or (known.status == "timeout" and known.seconds < seconds):
            self._linear[flags] = median(linearise(), linearise, self._repeats)
        return self._linear[flags]

    def _round(
        self,
        tools: Sequence[Command],
        formula: str | None,
        allowed: float,
        last: bool,
        tried: dict[tuple[tuple[str, ...], Command], _Attempt],
    ) -> _Attempt | None:
        """Every tool runs on the first linear process, and the winner on the other one too.

        That second run is left out once it is known which linear process is the better.
        """
        best: _Attempt | None = None
        for flags in sorted(LINEARISERS, key=lambda flags: flags != self._better):
            if best and self._better is not None:
                break
            linear = self.linear(flags, allowed)
            if linear.status != "done" or linear.seconds >= allowed:
                continue
            if best and best.linear.output == linear.output:
                return min(best, best._replace(flags=flags, linear=linear), key=_SECONDS)
            for tool in [best.tool] if best else tools:
                left = allowed - linear.seconds
                if (flags, tool) in tried and tried[flags, tool].status != "timeout":
                    continue
                if _COMPILING in tool and (
                    left < _NO_COMPILER_IS_FASTER or left < self._compiling()
                ):
                    continue
                tried[flags, tool] = attempt = self._attempt(flags, tool, linear, formula, left)
                if attempt.status == "done":
                    best = min(best or attempt, attempt, key=_SECONDS)
                    allowed = best.seconds
            if best is None and not last:
                break
        return best

    def _attempt(
        self,
        flags: tuple[str, ...],
        tool: Command,
        linear: Run,
        formula: str | None,
        seconds: float,
    ) -> _Attempt:
        asked = mcrl2_tools.ask(tool, linear.output, formula, Limits(seconds, self._memory))
        return _Attempt(flags, tool, linear, *asked)


def compile_trivial_rewriter() -> Measurement:
    """Its seconds are infinite if -rjittyc does not work here."""
    limits = Limits(300)
    linear = mcrl2_tools.linearise("act a; init a . delta;", (), limits)
    ended, answer = mcrl2_tools.ask((*_LPS2LTS, _COMPILING), linear.output, None, limits)
    seconds = ended.seconds if ended.status == "done" else inf
    return Measurement(ended.status, answer, seconds, ended.memory, 300, message=ended.message)


def _rounds(seconds: float, timeout: float) -> Iterator[float]:
    while seconds * 2 <= timeout:
        yield seconds
        seconds *= _GROWTH
    yield timeout


def _tools(row: Row) -> list[Command]:
    """The candidates, the likely winner first: the others are cut off at its time."""
    assert row.job is not None
    if row.job.formulas:
        solvers: list[Command] = [mcrl2_tools.PBESSOLVE, mcrl2_tools.PBESSOLVESYMBOLIC]
        return solvers[::-1] if "symbolic" in row.source else solvers
    tools: list[Command] = [mcrl2_tools.LPSREACH, (*mcrl2_tools.LPSREACH, "--saturation")]
    few = row.expected.isdigit() and int(row.expected) <= mcrl2_tools.FEW_STATES
    explicit = row.source.startswith("lps2lts") or (few and row.source != "lpsreach")
    tools.insert(0 if explicit else len(tools), _LPS2LTS)
    return [*tools, *((*tool, _COMPILING) for tool in tools)]

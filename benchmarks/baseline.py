"""mCRL2's side: the pipelines that can answer a question, and the wall time of one of them.

Pipeline(("-n",), ("pbessolve",)) prints as `mcrl22lps -n | pbessolve`.
"""

from functools import partial
from typing import NamedTuple

from benchmarks.measurements import Measurement, median
from benchmarks.rows import Row
from wms_symbolic.batch.comparing import mcrl2_tools
from wms_symbolic.batch.comparing.written_agents import text_for_mcrl2
from wms_symbolic.batch.running.pipelines import Limits, Run

LINEARISERS: tuple[tuple[str, ...], ...] = ("-n",), (), ("-lregular2",)
LPS2LTS = "lps2lts", "--cached", "--verbose"
COMPILING = "-rjittyc"


class Pipeline(NamedTuple):
    """The flags of mcrl22lps, and the tool that gets its output; a solver gets it via lps2pbes."""

    flags: tuple[str, ...]
    tool: tuple[str, ...]

    def __str__(self) -> str:
        return " ".join(["mcrl22lps", *self.flags, "|", *self.tool])

    @staticmethod
    def read(text: str) -> "Pipeline":
        first, _, second = text.partition("|")
        return Pipeline(tuple(first.split()[1:]), tuple(second.split()))


UNIT = Pipeline(("-n",), mcrl2_tools.LPSREACH)


def candidates(row: Row) -> list[Pipeline]:
    """Every lineariser with every tool, the likely winner first."""
    assert row.job is not None
    tools: list[tuple[str, ...]] = [mcrl2_tools.PBESSOLVE, mcrl2_tools.PBESSOLVESYMBOLIC]
    if not row.job.formulas:
        tools = [(*mcrl2_tools.LPSREACH, "--saturation"), mcrl2_tools.LPSREACH]
        few = row.expected.isdigit() and int(row.expected) <= mcrl2_tools.FEW_STATES
        tools.insert(0 if few else len(tools), LPS2LTS)
        tools += [(*tool, COMPILING) for tool in tools]
    hints = set(row.source.split())
    pipelines = [Pipeline(flags, tool) for tool in tools for flags in LINEARISERS]
    return sorted(
        pipelines,
        key=lambda p: (COMPILING in p.tool, p.tool[0] not in hints, hints.isdisjoint(p.flags)),
    )


def texts(row: Row) -> tuple[str, str | None]:
    """The model as mCRL2 reads it, and the row's one formula, if any. Raises InputError."""
    assert row.job is not None
    formula = row.job.formulas[0].source.text if row.job.formulas else None
    return text_for_mcrl2(row.job.model, row.job.constants), formula


class _Asked(NamedTuple):
    run: Run
    answer: str

    @property
    def status(self) -> str:
        return self.run.status

    @property
    def seconds(self) -> float:
        return self.run.seconds


class Baseline:
    """Keeps the linear processes of the last model, since a table lists a model's rows together."""

    def __init__(self, memory: float | None, repeats: int) -> None:
        self._memory = memory
        self._repeats = repeats
        self._text = ""
        self._linear: dict[tuple[str, ...], Run] = {}

    def measure(self, row: Row, pipeline: Pipeline, timeout: float) -> Measurement:
        """The row has at most one formula."""
        linear = self.linear(row, pipeline.flags, timeout)
        whole, answer = linear, ""
        if linear.status == "done":
            limits, formula = Limits(timeout, self._memory), texts(row)[1]
            ask = partial(mcrl2_tools.ask, pipeline.tool, linear.output, formula, limits)
            ended, answer = median(_Asked(*ask()), lambda: _Asked(*ask()), self._repeats)
            whole = ended.after(linear)
        return Measurement(
            whole.status,
            answer,
            whole.seconds,
            whole.memory,
            timeout,
            linear.seconds,
            str(pipeline),
            whole.message,
        )

    def linear(self, row: Row, flags: tuple[str, ...], timeout: float) -> Run:
        text = texts(row)[0]
        if text != self._text:
            self._text, self._linear = text, {}
        if flags not in self._linear:
            once = partial(mcrl2_tools.linearise, text, flags, Limits(timeout, self._memory))
            self._linear[flags] = median(once(), once, self._repeats)
        return self._linear[flags]

"""The mCRL2 tools on PATH: the commands that do our job, and their answers."""

from collections.abc import Sequence

from wms_symbolic.experiments.counts import final_counts
from wms_symbolic.experiments.processes import Command, Limits, Run, run
from wms_symbolic.language.linear_text import linear_text as text_of_tree

_SYMBOLIC = "--cached", "--chaining", "--groups=simple"
LPSREACH = "lpsreach", *_SYMBOLIC, "--print-exact"
LPS2LTS = "lps2lts", "--cached", "--verbose"
PBESSOLVE = ("pbessolve",)
PBESSOLVESYMBOLIC = "pbessolvesymbolic", *_SYMBOLIC
FEW_STATES = 100_000  # up to here the explicit tools tend to be the faster ones


def linearise(model: str, flags: Sequence[str], limits: Limits) -> Run:
    """The run's output is the linear process, in binary."""
    return run([["mcrl22lps", *flags]], limits, model.encode(errors="replace"))


def ask(tool: Command, linear: bytes, formula: str | None, limits: Limits) -> tuple[Run, str]:
    """Count the states of a linear process, or decide a formula on it with a PBES solver.

    The answer is as the tool printed it, and empty unless the run is done.
    """
    if formula is None:
        ended = run([tool], limits, linear)
        found = [count.text for count in final_counts(_printed(ended) + ended.errors)]
    else:
        translation = "lps2pbes", "--formula=formula.mcf"
        ended = run([translation, tool], limits, linear, {"formula.mcf": formula})
        found = [line for line in _printed(ended).splitlines() if line in ("true", "false")]
    if ended.status != "done":
        return ended, ""
    if not found:
        return ended._replace(status="failed", message=f"{tool[0]} printed no answer"), ""
    return ended, found[-1]


def linear_text(linear: bytes, limits: Limits) -> tuple[Run, str]:
    """Made from the tree of the linear process, since lpspp's own text drops brackets."""
    ended = run([["lpspp", "--format=internal"]], limits, linear)
    try:
        return ended, text_of_tree(_printed(ended)) if ended.status == "done" else ""
    except ValueError:
        return ended._replace(status="failed", message="lpspp printed an unknown form"), ""


def version() -> str:
    """Empty if mCRL2 is not on PATH."""
    printed = _printed(run([["mcrl22lps", "--version"]], Limits(10)))
    return printed.partition("\n")[0].removeprefix("mcrl22lps ")


def _printed(ended: Run) -> str:
    return ended.output.decode(errors="replace")

"""Our answers beside mCRL2's, and the cause of a count that differs."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from wms_symbolic.api.given_formulas import Formula, titles
from wms_symbolic.batch.comparing import mcrl2_tools
from wms_symbolic.batch.comparing.printed_counts import Count, count_so_far, final_counts
from wms_symbolic.batch.comparing.written_agents import text_for_mcrl2
from wms_symbolic.batch.running import own_runs
from wms_symbolic.batch.running.own_runs import Job
from wms_symbolic.batch.running.pipelines import Command, Limits, Run
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_model, read_property
from wms_symbolic.reports.wording import digits


class Side(NamedTuple):
    """One tool's answer as it was printed. Unless the status is `done`, that is empty or a bound.

    A log has no `seconds` and no `memory`, which is in bytes.
    """

    tool: str
    status: str
    answer: str = ""
    seconds: float | None = None
    memory: int | None = None
    message: str = ""

    @property
    def broke(self) -> bool:
        """Whether something is wrong, as against a limit that stopped the run."""
        return self.status in ("missing", "failed", "error", "unsupported")


class Cause(NamedTuple):
    """Why two counts differ. `states` is our count of the linearised text."""

    kind: Literal["linearisation", "exploration", "unknown"]
    message: str
    states: int | None = None


class Comparison(NamedTuple):
    """The count, if `formula` is None, or the verdict on that formula."""

    formula: Formula | None
    ours: Side
    mcrl2: Side
    cause: Cause | None = None

    @property
    def title(self) -> str:
        return "states" if self.formula is None else self.formula.name

    @property
    def agrees(self) -> bool | None:
        """None if the answers so far leave it open."""
        ours, theirs = self.ours, self.mcrl2
        if not (ours.answer and theirs.answer):
            return None
        if self.formula is not None:
            return ours.answer == theirs.answer
        order = Count(theirs.answer).order(int(ours.answer))
        if (order > 0 and ours.status == "done") or (order < 0 and theirs.status == "done"):
            return False
        return True if ours.status == theirs.status == "done" else None


def compare(
    job: Job,
    limits: Limits,
    flags: Sequence[str] = (),
    log: Source | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> Iterator[Comparison]:
    """The count and then each formula, by us and by mCRL2. `flags` are for mcrl22lps.

    A `log` is saved output of lpsreach, which then does not run. Each process gets the same
    `limits` anew. mCRL2's times include linearising. Raises InputError, also for a missing tool.
    Before anything runs, `warn` is told of each formula that mCRL2 cannot be asked.
    """
    job.validate()
    named = zip(job.formulas, titles(job.formulas), strict=True)
    job = job._replace(formulas=[formula._replace(name=title) for formula, title in named])
    obstacles = _obstacles(job)
    for formula, obstacle in zip(job.formulas, obstacles, strict=True):
        if obstacle:
            warn(f"warning: {formula.name}: {obstacle}, so it is not compared")
    if log is not None:
        yield _beside_log(job, log, limits, flags)
        return
    needed = ["mcrl22lps", "lpsreach", *([] if all(obstacles) else ["lps2pbes", "pbessolve"])]
    if missing := [name for name in needed if shutil.which(name) is None]:
        hint = "add mCRL2's bin folder to PATH, or give saved lpsreach output with --log FILE"
        raise InputError(f"mCRL2's tools are not on PATH: {', '.join(missing)}", hint=hint)
    limits = limits.settled()
    our_count = _our_side(job._replace(formulas=()), limits)
    linear = mcrl2_tools.linearise(text_for_mcrl2(job.model, job.constants), flags, limits)
    counts = Comparison(None, our_count, _their_side([mcrl2_tools.LPSREACH], linear, None, limits))
    if counts.agrees is False:
        counts = counts._replace(cause=cause(counts.mcrl2, linear, job.engine, limits))
    yield counts
    solvers: list[Command] = [mcrl2_tools.PBESSOLVE]
    if shutil.which(mcrl2_tools.PBESSOLVESYMBOLIC[0]):
        few = our_count.status == "done" and int(our_count.answer) <= mcrl2_tools.FEW_STATES
        solvers.insert(1 if few else 0, mcrl2_tools.PBESSOLVESYMBOLIC)
    for formula, obstacle in zip(job.formulas, obstacles, strict=True):
        if obstacle:
            theirs = Side("mCRL2", "unsupported", message=obstacle)
        else:
            theirs = _their_side(solvers, linear, formula.source.text, limits)
        yield Comparison(formula, _our_side(job._replace(formulas=[formula]), limits), theirs)


def _obstacles(job: Job) -> list[str | None]:
    """For each formula of a valid job, why mCRL2 cannot be asked it."""
    specification = read_model(job.model, job.constants)

    def obstacle(formula: Formula) -> str | None:
        if formula.kind == "mu-calculus":
            with suppress(InputError):
                read_property(formula.source, specification)  # without the agents' names
                return None
        what = "linear time" if formula.kind == "ltl" else "state predicates"
        return f"mCRL2 has no counterpart for {what}"

    return list(map(obstacle, job.formulas))


def _beside_log(job: Job, log: Source, limits: Limits, flags: Sequence[str]) -> Comparison:
    if job.formulas:
        hint = "leave out --log to run mCRL2's solvers"
        raise InputError("a log of lpsreach has no verdicts to compare formulas with", hint=hint)
    theirs = _logged_side(log)
    counts = Comparison(None, _our_side(job, limits), theirs)
    if counts.agrees is not False:
        return counts
    linear = mcrl2_tools.linearise(text_for_mcrl2(job.model, job.constants), flags, limits)
    found = cause(theirs, linear, job.engine, limits)
    if found.kind == "exploration":
        doubt = "; or the log is of another model, other constants or other mcrl22lps flags"
        found = found._replace(message=found.message + doubt)
    return counts._replace(cause=found)


def cause(theirs: Side, linear: Run, engine: str, limits: Limits) -> Cause:
    """Counts the states of mCRL2's linear process ourselves, since that has one right count."""
    printing, text = linear, ""
    if linear.status == "done":
        printing, text = mcrl2_tools.linear_text(linear.output, limits)
    if printing.status != "done":
        return Cause("unknown", f"there is no linearised text to try: {printing.message}")
    again = _our_side(Job(Source("<linearised>", text), {}, engine=engine), limits)
    if again.status != "done":
        return Cause("unknown", f"we have no count of the linearised text: {again.message}")
    seen = f"on the linearised text we count {again.answer}"
    match Comparison(None, again, theirs).agrees:
        case True:
            why = "mcrl22lps keeps other control points or variables apart than we do"
            return Cause("linearisation", f"{seen}, as mCRL2 does; {why}", int(again.answer))
        case False:
            why = "a linear process has one right count, so one of the tools is wrong"
            return Cause("exploration", f"{seen}, and mCRL2 does not; {why}", int(again.answer))
    return Cause("unknown", f"{seen}, but the log has only a lower bound", int(again.answer))


def _our_side(job: Job, limits: Limits) -> Side:
    """The answer is the count if the job has no formulas, and otherwise their verdicts."""
    row = own_runs.answer(job._replace(counting=not job.formulas), limits)
    answers = [str(holds).lower() for holds in row.verdicts.values() if holds is not None]
    answer = " ".join(answers) if job.formulas or row.states is None else digits(row.states)
    message = row.message and f"wms-symbolic: {row.message}"
    return Side("wms-symbolic", row.status, answer, row.seconds, row.memory, message)


def _their_side(tools: Sequence[Command], linear: Run, formula: str | None, limits: Limits) -> Side:
    """By the first of the tools that does not fail."""
    if linear.status != "done":
        return Side("mcrl22lps", linear.status, "", linear.seconds, linear.memory, linear.message)
    for tool in tools:
        ended, answer = mcrl2_tools.ask(tool, linear.output, formula, limits)
        if ended.status != "failed":
            break
    ended = ended.after(linear)
    return Side(tool[0], ended.status, answer, ended.seconds, ended.memory, ended.message)


def _logged_side(log: Source) -> Side:
    counts = final_counts(log.text)
    if len(set(counts)) > 1:
        shown = ", ".join(count.text for count in list(dict.fromkeys(counts))[:3])
        raise InputError(f"{log.name} has several runs, with counts {shown}", hint="keep one run")
    if counts:
        return Side("log", "done", counts[0].text)
    if bound := count_so_far(log.text):
        return Side("log", "unfinished", bound.text, message=f"the run in {log.name} is unfinished")
    hint = "lpsreach prints `number of states = ...` on standard output: save it with > FILE 2>&1"
    raise InputError(f"{log.name} has no count of states", hint=hint)

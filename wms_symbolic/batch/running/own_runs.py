"""Runs wms-symbolic itself as a whole process, and reads its answers.

answer(Job(Source("m", "act a; init a . delta;"), {}), Limits(timeout=5)).states  # 2
"""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from wms_symbolic import __version__
from wms_symbolic.api.formula_reading import read_formula
from wms_symbolic.api.given_formulas import Formula, distinct
from wms_symbolic.api.loaded_models import plain
from wms_symbolic.batch.running.pipelines import SPARE_MEMORY, Limits, Run, run
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.bdd.engine import ENGINES

# `error` is a refusal of the input, which would come again; `failed` is a process that broke.
Status: TypeAlias = Literal["done", "timeout", "memory", "error", "failed"]

# The child must be this copy of the package, even where only the caller's sys.path leads to it.
_START = """\
import sys
home = sys.argv.pop(1)
if home not in sys.path:
    sys.path.insert(0, home)
from wms_symbolic.cli import main
main()
"""
COMMAND = (sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3]))

# The child stops by itself at a limit, with what it has found. It is killed only well past that.
_SPARE_SECONDS = 5
_MODEL = "model.mcrl2"


class Job(NamedTuple):
    """All that a run needs, as text, so that it can be sent to another machine."""

    model: Source
    constants: Mapping[str, str]
    formulas: Sequence[Formula] = ()
    counting: bool = True
    engine: str = "oxidd"

    def validate(self) -> None:
        """Raises the InputError that the run would give on reading its input."""
        if self.engine not in ENGINES:
            raise InputError(f"unknown engine `{self.engine}`", hint=f"use {' or '.join(ENGINES)}")
        specification = read_model(self.model, self.constants)
        if self.formulas:
            network = Network(specification)
            for formula in self.formulas:
                read_formula(formula, network)


class Row(NamedTuple):
    """How the run of a job has ended. It is one row in the table of a sweep.

    `states` is a lower bound unless `counted`, and a verdict is None where there is no answer.
    `seconds` and `memory`, in bytes, are those of the whole process, which ran under `limits`.
    `release` is the version of wms-symbolic that made the row.
    """

    constants: dict[str, str]
    status: Status
    states: int | None
    counted: bool
    verdicts: dict[str, bool | None]
    seconds: float
    memory: int
    message: str
    limits: Limits
    release: str = __version__

    @property
    def label(self) -> str:
        return " ".join(f"{name}={text}" for name, text in self.constants.items())

    def as_json(self) -> dict[str, Any]:
        constants = {name: plain(text) for name, text in self.constants.items()}
        fields = {**self._asdict(), "constants": constants}
        del fields["limits"]
        return {**fields, "timeout": self.limits.timeout, "memory_limit": self.limits.memory}


def failure(job: Job, limits: Limits, message: str) -> Row:
    """The row of a run that has told nothing. Formulas of one name are numbered in it."""
    verdicts = dict.fromkeys(distinct(formula.name for formula in job.formulas))
    return Row(dict(job.constants), "failed", None, False, verdicts, 0.0, 0, message, limits)


def answer(job: Job, limits: Limits, check: Callable[[], None] = lambda: None) -> Row:
    """Run one process for the count and all formulas. `check` is as for `pipelines.run`."""
    sources, given = {_MODEL: job.model}, []
    for number, formula in enumerate(job.formulas, 1):
        if formula.kind == "invariant":
            given.append(f"--invariant={formula.source.text}")
        else:
            given.append(f"{number}.{'ltl' if formula.kind == 'ltl' else 'mcf'}")
            sources[given[-1]] = formula.source
    timeout, memory = limits.settled()
    assert memory
    arguments = ["check" if job.formulas else "reach", _MODEL, *given, "--json", "--quiet"]
    arguments += [f"--engine={job.engine}", f"--memory-limit={memory}"]
    arguments += [f"--define={name}={text}" for name, text in job.constants.items()]
    arguments += ["--states"] if job.formulas and job.counting else []
    arguments += [f"--timeout={timeout}"] if timeout else []
    spare = Limits(timeout and timeout + _SPARE_SECONDS, memory * SPARE_MEMORY)
    files = {name: source.text for name, source in sources.items()}
    ended = run([[*COMMAND, *arguments]], spare, files=files, check=check)
    try:
        report = json.loads(ended.output)
    except ValueError:
        report = {}
    status, message = _ending(job, ended, report, sources)
    row = failure(job, limits, message)
    found = zip(row.verdicts, report.get("results", ()), strict=False)
    return row._replace(
        status=status,
        states=report.get("states"),
        counted="states" in report and "stopped" not in report,
        verdicts=row.verdicts | {name: result["holds"] for name, result in found},
        seconds=round(ended.seconds, 3),
        memory=ended.memory,
    )


def _ending(
    job: Job, ended: Run, report: dict[str, Any], sources: dict[str, Source]
) -> tuple[Status, str]:
    if error := report.get("error"):
        where = ""
        if (file := error.get("file")) in sources:
            where = f"{sources[file].name}:{error['line']}:{error['column']}: "
        elif file:
            where = f"{file}: "
        return "error" if ended.code == 2 else "failed", where + error["message"]
    if reason := report.get("stopped"):
        return "timeout" if report["timed_out"] else "memory", reason
    if ended.status == "timeout":
        return "timeout", "the time limit was reached"
    if ended.status == "memory":
        return "memory", "the memory limit was reached"
    if not report:
        return "failed", ended.message or "the process gave no answer"
    for formula, result in zip(job.formulas, report.get("results", ()), strict=True):
        if result["holds"] is None:
            return "error", f"{formula.file or formula.name}: {result['explanation']}"
    return "done", ""

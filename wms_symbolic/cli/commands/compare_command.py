"""The `compare` command: shows our answers beside mCRL2's."""

from typing import Annotated

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import (
    Defines,
    Engine,
    FormulaFiles,
    Invariants,
    LinearTexts,
    ModalTexts,
    ModelPath,
)
from wms_symbolic.cli.session import Session, definition


def compare(
    session: Session,
    model: ModelPath,
    files: FormulaFiles = None,
    texts: ModalTexts = None,
    linear: LinearTexts = None,
    invariants: Invariants = None,
    log: Annotated[
        str | None,
        Option("--log", metavar="FILE", help="Compare with this saved output of lpsreach instead."),
    ] = None,
    flags: Annotated[
        list[str] | None,
        Option(
            "--mcrl22lps",
            metavar="FLAG",
            help="A flag for mcrl22lps, as in --mcrl22lps=-lregular2. May be repeated.",
        ),
    ] = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Show our states and verdicts beside mCRL2's.

    Runs the mCRL2 tools on PATH, and shows the time and memory of both sides. If the counts
    differ, it says whether linearisation or exploration is the cause. --timeout and --memory-limit
    hold for each run of each side. mCRL2 has no counterpart for linear time and state predicates,
    so those get only our verdict. The exit code is 1 if an answer differs, and otherwise 2 if a
    tool is missing or fails or has no counterpart, and 3 if a limit left a side without an answer.
    """
    from wms_symbolic.api.loaded_models import provenance
    from wms_symbolic.batch.comparing import comparison_report, side_by_side
    from wms_symbolic.batch.running.own_runs import Job
    from wms_symbolic.batch.running.pipelines import Limits
    from wms_symbolic.language.reading import read_source

    formulas = [formula.read() for formula in session.formulas(files, texts, linear, invariants)]
    job = Job(read_source(model), dict(map(definition, defines or ())), formulas, engine=engine)
    limits = Limits(session.settings.timeout, session.settings.memory_limit)
    saved, done = None if log is None else read_source(log), []
    for comparison in side_by_side.compare(job, limits, flags or (), saved, session.complain):
        done.append(comparison)
        session.log(f"compared {comparison.title}")
        whole = len(done) > len(formulas)
        fields = provenance(job.model, job.constants) | comparison_report.as_json(done, whole)
        session.draft(fields, comparison_report.text(done))
    sides = [side for comparison in done for side in (comparison.ours, comparison.mcrl2)]
    stops = (
        f"{'error' if side.broke else 'stopped'}: {side.message}"
        for side in sides
        if side.status not in ("done", "unsupported")
    )
    for message in dict.fromkeys(stops):
        session.complain(message)
    if any(comparison.agrees is False for comparison in done):
        return codes.FAILS
    if any(side.broke for side in sides):
        return codes.BAD_INPUT
    return codes.DONE if all(comparison.agrees for comparison in done) else codes.LIMIT

"""The `check` command: decides formulas, and shows their evidence."""

from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Annotated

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
    SavedSpace,
    TraceFolder,
)
from wms_symbolic.cli.session import Session
from wms_symbolic.errors import EvaluationError, InputError

if TYPE_CHECKING:
    from wms_symbolic.api.given_formulas import Formula
    from wms_symbolic.api.results.check_results import Result

_FORMULA_HINT = "name an .mcf or .ltl file, or use -f TEXT, --ltl TEXT or --invariant EXPR"


def check(
    session: Session,
    model: ModelPath,
    files: FormulaFiles = None,
    texts: ModalTexts = None,
    linear: LinearTexts = None,
    invariants: Invariants = None,
    expect: Annotated[
        bool,
        Option(
            "--expect",
            help="Exit with 0 if every verdict is as expected. A formula is expected to hold, "
            "unless a comment in it says `% expect: fails`.",
        ),
    ] = False,
    states: Annotated[
        bool, Option("--states", help="Then count the reachable states too.")
    ] = False,
    trace_dir: TraceFolder = None,
    html: Annotated[
        str | None,
        Option("--html", metavar="FILE", help="Write the verdicts and traces as one web page."),
    ] = None,
    junit: Annotated[
        str | None,
        Option("--junit", metavar="FILE", help="Write a JUnit report, a test case per formula."),
    ] = None,
    load: SavedSpace = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Decide properties, and show why.

    A property is an invariant, a linear-time formula or a modal mu-calculus formula. The model is
    explored once for all of them, and only as far as they need. Each verdict is printed when it is
    known. A counterexample or witness is told as a story: for each step the agents that move, the
    action, what was hidden, and the variables that change. The exit code is 1 if a property fails,
    but 3 if a limit left one without an answer, and 2 if one is wrong or cannot be decided.
    """
    formulas = session.formulas(files, texts, linear, invariants)
    with _junit_of_bad_input(junit, model, formulas):
        _Answers(session, formulas)  # which drafts them as open, in case of a stop while reading
        loaded = session.load(model, defines)
        formulas = [formula.read() for formula in formulas]
        space = session.space(loaded, engine, load=load)
        found = space.check_as_completed(
            formulas,
            expect=expect,
            html=html,
            trace_dir=trace_dir,
            junit=junit,
            on_revision=session.send,
        )
        if not formulas:  # only now, since --html may have taken the one formula for its page
            raise InputError("there is no formula to check", hint=_FORMULA_HINT)
    answers = _Answers(session, formulas, expect, session.provenance(loaded))
    for index, result in found:
        answers.put(index, result)
    if html is not None:
        session.tell(f"The page is saved in {html}")
    if junit is not None:
        session.tell(f"The report is saved in {junit}")
    if any(_code(result) == codes.LIMIT for result in answers.results):
        session.monitor.enforce()
    last: dict[str, object] = {"complete": all(r.holds is not None for r in answers.results)}
    if states:
        space.explore()
        last["states"] = count = space.count()
        session.say(f"number of states = {count}")
    answers.draft(last)
    return codes.worst(map(_code, answers.results))


class _Answers:
    """Shows each result as it comes, and keeps the draft in the order given."""

    def __init__(
        self,
        session: Session,
        formulas: list["Formula"],
        expect: bool = False,
        provenance: dict[str, object] | None = None,
    ) -> None:
        from wms_symbolic.api.given_formulas import titles
        from wms_symbolic.api.results.check_results import Result

        self._session = session
        self._expect = expect
        self._provenance = provenance or {}
        self.results = [Result.of(formula, expect) for formula in formulas]
        named = zip(self.results, titles(formulas), strict=True)
        self._findings = [result.finding()._replace(name=title) for result, title in named]
        self._entries = [result.as_json() for result in self.results if session.settings.json]
        self._open = dict(enumerate(self._findings))
        self.draft({"states": None})

    def put(self, index: int, result: "Result") -> None:
        from wms_symbolic.reports.text.answers import headline, verdict_text

        session, finding = self._session, result.finding()._replace(name=self._open.pop(index).name)
        self.results[index], self._findings[index] = result, finding
        if session.settings.json:
            self._entries[index] = result.as_json()
        session.log(headline(finding))
        is_brief = session.settings.quiet or session.settings.json or result.refusal is not None
        session.say(headline(finding) if is_brief else verdict_text(finding))
        self.draft({"states": None})
        if result.refusal is not None:
            session.refuse(result.refusal)
        if result.trace_file is not None:
            session.tell(f"  The trace is saved in {result.trace_file}")

    def draft(self, last: dict[str, object]) -> None:
        from wms_symbolic.reports.text.answers import headline, summary

        fields = {**self._provenance, "results": self._entries.copy()}
        lasting = tuple(fields) if len(self._open) < len(self.results) else ()
        refusals = [result.refusal for result in self.results if result.refusal is not None]
        if faults := [refusal for refusal in refusals if isinstance(refusal, EvaluationError)]:
            fields["error"] = faults[0].as_json()
        lines = [headline(finding) for finding in self._open.values()]
        lines += [summary(self._findings)] if self._expect else []
        code = codes.BAD_INPUT if refusals else codes.DONE
        self._session.draft(fields | last, "\n".join(lines), lasting, code)


def _junit_of_bad_input(
    path: str | None, model: str, formulas: list["Formula"]
) -> AbstractContextManager[object]:
    """Replaces an earlier run's report before any input is read, and puts in it what is wrong."""
    if path is None:
        return nullcontext()
    from wms_symbolic.api.results.result_files import JUnitFile
    from wms_symbolic.reports.files.outputs import Outputs

    outputs = Outputs([model, *(formula.file for formula in formulas if formula.file)])
    return JUnitFile(outputs, path, model, formulas, {})


def _code(result: "Result") -> int:
    if result.holds is None:
        return codes.LIMIT if result.refusal is None else codes.BAD_INPUT
    return codes.DONE if result.finding().is_good else codes.FAILS

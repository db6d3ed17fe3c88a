"""The `check` command."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, NamedTuple

from typer import Option

from wms_symbolic.cli import codes
from wms_symbolic.cli.options import Defines, Engine, FormulaFiles, ModelPath, TraceFolder

if TYPE_CHECKING:
    from wms_symbolic.api.results.check_results import Result
    from wms_symbolic.cli.session import Session
    from wms_symbolic.reports.files.file_kinds import Kind
    from wms_symbolic.reports.files.outputs import Output


class _Given(NamedTuple):
    argument: str
    inline: bool


def check(
    session: "Session",
    model: ModelPath,
    files: FormulaFiles = None,
    texts: Annotated[
        list[str] | None,
        Option("-f", "--formula", metavar="TEXT", help="A formula itself. May be repeated."),
    ] = None,
    states: Annotated[
        bool, Option("--states", help="Then count the reachable states too.")
    ] = False,
    trace_dir: TraceFolder = None,
    html: Annotated[
        str | None,
        Option("--html", metavar="FILE", help="Write the verdicts and traces as one web page."),
    ] = None,
    defines: Defines = None,
    engine: Engine = "oxidd",
) -> int:
    """Decide modal mu-calculus formulas, and show why.

    The model is explored once for all formulas, and only as far as they need. A counterexample or
    witness is told as a story: for each step the agents that move, the action, what was hidden,
    and the variables that change. The exit code is 1 if a formula fails, but 3 if a limit left one
    without an answer, and 2 if one is wrong or cannot be decided.
    """
    from wms_symbolic.api.given_formulas import Formula, file_title, text_title
    from wms_symbolic.api.results.check_results import Result
    from wms_symbolic.errors import InputError
    from wms_symbolic.reports.text.answers import headline

    given = _in_order(session.arguments, files or [], texts or [])
    names = [text_title(text) if inline else file_title(text) for text, inline in given]
    trace_files = _trace_files(given, names)
    session.one_standard_input(model, *(files or ()))
    entries = [Result(name, None).as_json() for name in names]

    def draft(done: int) -> None:
        open_ones = "\n".join(headline(name, None) for name in names[done:])
        lasting = ("results",) if done else ()
        session.draft({"results": entries.copy(), "states": None}, open_ones, lasting)

    draft(0)
    loaded = session.load(model, defines)
    kind = session.trace_kind(loaded)
    page = _claim([model, *(files or ())], html, trace_dir, trace_files, kind)
    if not given:
        raise InputError("there is no formula to check", hint="name an .mcf file, or use -f TEXT")
    space = session.space(loaded, engine)
    title = " ".join([space.model.name, *(f"-D {define}" for define in defines or ())])
    formulas = (Formula.from_text(t) if inline else Formula.from_file(t) for t, inline in given)
    answers = space.check_all(formulas)
    results = [Result(name, None) for name in names]

    def keep_page() -> None:
        """So that a run that is stopped leaves what it has found, and no earlier run's verdicts."""
        if page is not None:
            from wms_symbolic.api.results.result_pages import save_page

            save_page(page, title, results)

    keep_page()
    for index, (result, file) in enumerate(zip(answers, trace_files, strict=True)):
        results[index] = result
        keep_page()
        entries[index] = entry = result.as_json()
        session.log(headline(result.name, result.holds))
        brief = session.settings.quiet or result.refusal is not None
        session.say(headline(result.name, result.holds) if brief else str(result))
        if result.refusal is not None:
            session.complain(result.refusal.text(traces=not session.settings.quiet))
        if trace_dir is not None and result.has_trace:
            entry["trace_file"] = session.save(result.evidence, os.path.join(trace_dir, file))
        draft(index + 1)
    if html is not None and not session.settings.quiet:
        session.say(f"The page is saved in {html}")
    code = max(map(_code, results), key=codes.PRECEDENCE.index)
    if any(_code(result) == codes.LIMIT for result in results):
        session.monitor.enforce()
    fields = {"results": entries, "complete": all(r.holds is not None for r in results)}
    if states:
        space.explore()
        fields["states"] = count = space.count()
        session.say(f"number of states = {count}")
    session.draft(fields)
    return code


def _claim(
    inputs: list[str], html: str | None, trace_dir: str | None, trace_files: list[str], kind: "Kind"
) -> "Output | None":
    """Refuses now what could not be written later, and gives the page's file."""
    if html is None and trace_dir is None:
        return None
    from wms_symbolic.reports.files.file_kinds import PAGE
    from wms_symbolic.reports.files.outputs import Outputs

    outputs = Outputs(inputs, printing=True)
    if trace_dir is not None:
        outputs.claim_traces(trace_dir, trace_files, kind)
    hint = "--html takes a name for the page, as in `--html verdicts.html *.mcf`"
    return None if html is None else outputs.claim(html, PAGE, hint)


def _code(result: "Result") -> int:
    if result.holds is None:
        return codes.LIMIT if result.refusal is None else codes.BAD_INPUT
    return codes.DONE if result.holds else codes.FAILS


def _in_order(arguments: Sequence[str], files: list[str], texts: list[str]) -> list[_Given]:
    """Typer keeps the order among files and among texts, but not between them."""
    files, texts, given = files[::-1], texts[::-1], []
    for argument in arguments:
        if files and argument == files[-1]:
            given.append(_Given(files.pop(), False))
        elif texts and argument in (texts[-1], f"-f{texts[-1]}", f"--formula={texts[-1]}"):
            given.append(_Given(texts.pop(), True))
    return [
        *given,
        *(_Given(f, False) for f in files[::-1]),
        *(_Given(t, True) for t in texts[::-1]),
    ]


def _trace_files(given: Sequence[_Given], names: Sequence[str]) -> list[str]:
    """A file name for each formula; no two are the same, even where case does not count."""
    files: dict[str, str] = {}
    for number, (formula, name) in enumerate(zip(given, names, strict=True), 1):
        stem = f"formula-{number}" if formula.inline or formula.argument == "-" else name
        while stem.casefold() in files:
            stem += f"-{number}"
        files[stem.casefold()] = f"{stem}.trc"
    return list(files.values())

"""From users' formulas to their results, and to the page and trace files that keep those."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from wms_symbolic.api.given_formulas import Formula, FormulaLike, as_formula, distinct
from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.checking.model_checker import check
from wms_symbolic.errors import InputError, Undecided
from wms_symbolic.language.reading import read_property
from wms_symbolic.language.trees.formulas import Property
from wms_symbolic.reports.text.answers import Finding, verdict_text

if TYPE_CHECKING:
    from wms_symbolic.reports.files.outputs import AnyPath

_PAGE_HINT = "--html takes a name for the page, as in `--html verdicts.html *.mcf`"


class Result(NamedTuple):
    """Whether a formula holds in the initial state, and why. `str(result)` tells it all.

    `holds` is None if a limit stopped the run, or if `refusal` says why the tool cannot decide.
    `trace` is a counterexample or a witness from the initial state, and `loop` is the cycle that
    follows it in a lasso. Both are empty if there is no evidence, and then `has_trace` is false.
    `notes` are warnings about what the verdict is worth. `trace_file` is where the trace is.
    """

    name: str
    holds: bool | None
    trace: Trace = Trace()
    loop: Trace = Trace()
    has_trace: bool = False
    explanation: str = ""
    notes: tuple[str, ...] = ()
    refusal: Undecided | None = None
    trace_file: str | None = None

    def __bool__(self) -> bool:
        """True only if the formula is known to hold."""
        return self.holds is True

    def __str__(self) -> str:
        return verdict_text(self._finding())

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import pages

        return pages.fragment(pages.verdict(self._finding()))

    def _finding(self) -> Finding:
        steps, loop = self.trace.steps, self.loop.steps
        return Finding(self.name, self.holds, steps, loop, self.explanation, self.notes)

    @property
    def evidence(self) -> Trace:
        """The trace, and then once round the loop."""
        return self.trace.then(self.loop)

    def as_json(self) -> dict[str, object]:
        return {
            "property": self.name,
            "holds": self.holds,
            "trace": list(self.trace),
            "loop": list(self.loop),
            "has_trace": self.has_trace,
            "explanation": self.explanation,
            "notes": list(self.notes),
            "steps": [step.as_json() for step in self.evidence.steps],
        } | ({} if self.trace_file is None else {"trace_file": self.trace_file})


def results(
    space: HeldSpace, given: Sequence[FormulaLike], html: AnyPath | None, trace_dir: AnyPath | None
) -> Iterator[Result]:
    """Reads all formulas and claims all files now, so that no mistake shows after a long search."""
    formulas: list[Formula] = []
    properties: list[tuple[str, Property]] = []
    warnings: list[list[str]] = [[] for _ in given]
    errors: list[InputError] = []
    specification = space.model.network.specification
    for each, warned in zip(given, warnings, strict=True):
        try:
            formulas.append(formula := as_formula(each))
            properties.append(
                (
                    formula.name,
                    read_property(formula.source, specification, warned, space.model.network.names),
                )
            )
        except InputError as error:
            errors.append(error)
    if errors:
        errors[0].others += errors[1:]
        raise errors[0]
    found = (
        result._replace(notes=(*result.notes, *warned))
        for result, warned in zip(_decided(space, properties), warnings, strict=True)
    )
    if html is None and trace_dir is None:
        return found
    return _saved(space, formulas, found, html, trace_dir)


def _decided(space: HeldSpace, properties: list[tuple[str, Property]]) -> Iterator[Result]:
    network = space.model.network
    for _, verdict in check(space.system, properties, space.partial_system):
        name, error = verdict.name, verdict.error
        if isinstance(error, Undecided):
            yield Result(name, None, explanation=error.message, refusal=error)
        elif error is not None:
            raise error
        else:
            trace, loop = Trace.of(network, verdict.steps or ()), Trace.of(network, verdict.loop)
            shown = verdict.steps is not None
            yield Result(
                name, verdict.holds, trace, loop, shown, verdict.explanation, verdict.notes
            )


def _saved(
    space: HeldSpace,
    formulas: list[Formula],
    found: Iterator[Result],
    html: AnyPath | None,
    trace_dir: AnyPath | None,
) -> Iterator[Result]:
    """A run that is stopped leaves on the page what it has found, and no earlier run's verdicts."""
    from wms_symbolic.reports.files.file_kinds import PAGE
    from wms_symbolic.reports.html.pages import verdicts_page

    outputs = space.model.outputs(*(formula.file for formula in formulas if formula.file))
    stems = (f"formula-{n}" if f.file in (None, "-") else f.name for n, f in enumerate(formulas, 1))
    names = [f"{stem}.trc" for stem in distinct(stems, str.casefold)]  # some disks ignore case
    folder = None if trace_dir is None else space.model.trace_folder(trace_dir, outputs, names)
    page = None if html is None else outputs.claim(html, PAGE, _PAGE_HINT)
    findings = [Result(formula.name, None)._finding() for formula in formulas]

    def write_page() -> None:
        if page is not None:
            page.write([verdicts_page(space.model.title, findings)])

    def each() -> Iterator[Result]:
        write_page()
        for index, result in enumerate(found):
            findings[index] = result._finding()
            write_page()
            if folder is not None and result.has_trace:
                result = result._replace(trace_file=folder.save(names[index], result.evidence))
            yield result

    return each()

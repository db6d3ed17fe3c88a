"""From users' formulas to their results: reads them all, and then has them decided together.

in_order(Check(space, formulas, expect=False).results())  # a Result for each formula in turn
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.api.formula_reading import read_formula
from wms_symbolic.api.given_formulas import Formula
from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.results.check_results import Result
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.checking.model_checker import check
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.formulas import LinearProperty, Property

if TYPE_CHECKING:
    from wms_symbolic.reports.files.outputs import AnyPath
    from wms_symbolic.reports.files.revisions import Listener


class Check:
    """Reads all formulas when it is made, so that no mistake shows after a long search."""

    def __init__(self, space: HeldSpace, given: Sequence[Formula], expect: bool) -> None:
        """Raises InputError, with the faults of all formulas."""
        self._space = space
        self._properties: list[tuple[str, Property | LinearProperty]] = []
        self.unanswered: list[Result] = []
        errors: list[InputError] = []
        for each in given:
            try:
                formula, warnings = each.read(), list[str]()
                read = read_formula(formula, space.model.network, warnings)
                self._properties.append((formula.name, read))
                self.unanswered.append(Result.of(formula, expect)._replace(notes=tuple(warnings)))
            except InputError as error:
                errors.append(error)
        if errors:
            errors[0].others += errors[1:]
            raise errors[0]

    def results(self) -> Iterator[tuple[int, Result]]:
        """Each with its index, as it becomes known."""
        space, network = self._space, self._space.model.network
        for index, verdict in check(space.system, self._properties, space.partial_system):
            unanswered = self.unanswered[index]
            result = unanswered._replace(
                holds=verdict.holds,
                trace=Trace.of(network, verdict.steps or ()),
                loop=Trace.of(network, verdict.loop),
                has_trace=verdict.steps is not None,
                explanation=verdict.explanation,
                notes=verdict.notes + unanswered.notes,
                refusal=verdict.error and verdict.error.with_traceback(None),  # frames hold BDDs
                broken_at=verdict.broken_at,
            )
            yield index, result


def as_completed(
    space: HeldSpace,
    formulas: Sequence[Formula],
    expect: bool,
    html: AnyPath | None,
    trace_dir: AnyPath | None,
    junit: AnyPath | None,
    listener: Listener | None,
) -> Iterator[tuple[int, Result]]:
    """Reads the formulas and claims the files now. The rest is done as the results are taken."""
    if html is None and trace_dir is None and junit is None:
        return Check(space, formulas, expect).results()
    from wms_symbolic.api.results.result_files import JUnitFile, ResultFiles

    model = space.model
    outputs = model.outputs(*(formula.file for formula in formulas if formula.file))
    with JUnitFile(outputs, junit, model.title, formulas, model.provenance, listener) as report:
        checking = Check(space, formulas, expect)
        files = ResultFiles(model, outputs, checking.unanswered, html, trace_dir, listener)
    return report.keeping(files.keeping(checking.results()))


def in_order(found: Iterator[tuple[int, Result]]) -> Iterator[Result]:
    """Each as soon as it and all before it are known."""
    waiting, due = {}, 0
    for index, result in found:
        waiting[index] = result
        while due in waiting:
            yield waiting.pop(due)
            due += 1

"""From users' formulas to their results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from wms_symbolic.api.given_formulas import FormulaLike, as_formula
from wms_symbolic.api.results.check_results import Result
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.checking.model_checker import check
from wms_symbolic.checking.verdict import Verdict
from wms_symbolic.errors import InputError, Undecided
from wms_symbolic.language.reading import read_property
from wms_symbolic.language.trees.formulas import Property
from wms_symbolic.network.network import Network

if TYPE_CHECKING:
    from wms_symbolic.api.state_spaces import StateSpace


def results(space: StateSpace, formulas: Iterable[FormulaLike]) -> Iterator[Result]:
    """Reads all formulas at once, so that no mistake in one shows only after a long search."""
    properties: list[tuple[str, Property]] = []
    warnings: list[list[str]] = []
    errors: list[InputError] = []
    specification = space.model.network.specification
    for given in formulas:
        try:
            name, source = as_formula(given)
            warnings.append([])
            properties.append((name, read_property(source, specification, warnings[-1])))
        except InputError as error:
            errors.append(error)
    if errors:
        errors[0].others += errors[1:]
        raise errors[0]
    return (
        result._replace(notes=(*result.notes, *warned))
        for result, warned in zip(_decided(space, properties), warnings, strict=True)
    )


def _decided(space: StateSpace, properties: list[tuple[str, Property]]) -> Iterator[Result]:
    verdicts = None
    for index, (name, _) in enumerate(properties):
        try:
            symbolic = space.symbolic
            verdicts = verdicts or check(symbolic, properties[index:])
            result = _result(symbolic.network, next(verdicts))
        except Undecided as refusal:
            verdicts = None
            result = Result(name, None, explanation=refusal.message, refusal=refusal)
        yield result


def _result(network: Network, verdict: Verdict) -> Result:
    return Result(
        verdict.name,
        verdict.holds,
        Trace.of(network, verdict.steps or ()),
        Trace.of(network, verdict.loop),
        verdict.steps is not None,
        verdict.explanation,
        verdict.notes,
    )

"""Why a condition has its value in one state: the values that decide it.

forall j: Nat. j < #jobs => jobs . j == Done       is false for j = 1, where jobs = [Done, Failed]
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from math import inf

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.three_valued import junction, witness
from wms_symbolic.data.values.building import free_in_order, is_operation
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.stuck import Residue
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import Apply, Binder, Term, Variable, Where
from wms_symbolic.language.trees.traversal import children


def truth_of(evaluator: Evaluator, term: Term, values: Mapping[Variable, Value]) -> bool | None:
    with suppress(EvaluationError):
        return bool(evaluator.value_with_residues(term, dict(values)))
    return None


def reasons(
    evaluator: Evaluator, term: Term, truth: bool, values: Mapping[Variable, Value]
) -> Iterator[tuple[Variable, Value]]:
    """Of a term with this truth value: the variables that matter, and each quantifier's witness."""
    if is_operation(term, "!"):
        yield from reasons(evaluator, term.arguments[0], not truth, values)
        return
    if found := junction(term):
        decisive, *sides = found
        if truth == decisive:
            sides = sides[:1] if truth_of(evaluator, sides[0], values) == truth else sides[1:]
        for side in sides:
            yield from reasons(evaluator, side, truth, values)
        return
    if isinstance(term, Binder) and term.kind == ("exists" if truth else "forall"):
        for case in islice(_witnesses(evaluator, term, values), 1):
            yield from case.items()
            yield from reasons(evaluator, term.body, truth, {**values, **case})
            return
    yield from ((variable, values[variable]) for variable in _read(evaluator, term, values))


def _read(evaluator: Evaluator, term: Term, values: Mapping[Variable, Value]) -> list[Variable]:
    """Its free variables, but for those in the branches of `if` that are not taken."""
    if isinstance(term, Apply) and isinstance(term.head, Binder):
        term = Where(term.head.variables, term.arguments, term.head.body, term.sort)
    parts = children(term)
    if isinstance(term, Variable | Binder):
        return list(free_in_order(term))
    if isinstance(term, Where):
        inner = dict(values)
        try:
            for variable, value in zip(term.variables, term.values, strict=True):
                inner[variable] = evaluator.value_with_residues(value, dict(values))
        except EvaluationError:
            return list(free_in_order(term))
        outer = [v for v in _read(evaluator, term.body, inner) if v not in term.variables]
        return [v for value in term.values for v in _read(evaluator, value, values)] + outer
    if is_operation(term, "if") and (truth := truth_of(evaluator, parts[0], values)) is not None:
        parts = parts[0], parts[1 if truth else 2]
    return [variable for part in parts for variable in _read(evaluator, part, values)]


def _witnesses(
    evaluator: Evaluator, term: Binder, values: Mapping[Variable, Value]
) -> Iterator[dict[Variable, Value]]:
    plan = evaluator.plan(term.variables, evaluator.simplify(witness(term)), term.variables)
    if plan.cost == inf:
        return
    known = {variable: evaluator.carrier.unpack(value) for variable, value in values.items()}
    with suppress(EvaluationError):
        for solution, obstacle in evaluator.interpreter.solutions(plan, known):
            case = {variable: solution[variable] for variable in term.variables}
            if obstacle is None and Residue not in map(type, case.values()):
                yield case

"""Finds values of a sort that stand for many others.

between([3, 4, 9], INT)  is  [2, 10, 5, 0]:   a number from each stretch, and one more to try
"""

from collections.abc import Collection, Iterator
from fractions import Fraction
from itertools import count, islice, pairwise
from math import ceil, floor

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Comprehension, Opaque, Value
from wms_symbolic.errors import NOWHERE
from wms_symbolic.language.trees.terms import (
    INT,
    NAT,
    POS,
    REAL,
    Apply,
    Arrow,
    Builtin,
    Container,
    Literal,
    Named,
    Sort,
    Term,
)
from wms_symbolic.language.trees.upcasts import domain_of, fits

NUMBERS = (POS, NAT, INT, REAL)
_LEAST: dict[Sort, int] = {POS: 1, NAT: 0}


def members(values: Collection[Value], sort: Sort) -> list[Value] | None:
    """Of values of this sort or one above it, those of this sort; None if that is not known."""
    if sort in (POS, NAT, INT):
        return [v for v in values if _is_whole_from(_LEAST.get(sort), v, sort)]
    finite = isinstance(sort, Container) and sort.kind in ("FSet", "FBag")
    return None if finite and any(isinstance(v, Comprehension) for v in values) else list(values)


def _is_whole_from(least: int | None, value: Value, sort: Sort) -> bool:
    """Raises EvaluationError for a term without a value that is of a wider sort."""
    if isinstance(value, Opaque) and fits(value.sort, sort):
        return True
    return value.denominator == 1 and (least is None or value >= least)


def between(points: Collection[Value], sort: Sort) -> list[Value]:
    """A number of this sort from each stretch, below, between or above `points`, that has one."""
    ordered = sorted(points) or [0]
    found = [ceil(ordered[0]) - 1, floor(ordered[-1]) + 1]
    for low, high in pairwise(ordered):
        whole = floor(low) + 1
        found.append(whole if whole < high else Fraction(low + high, 2))
    found.append(_LEAST.get(sort, 0))
    return members([v for v in dict.fromkeys(found) if v not in points], sort) or []


def others(taken: Collection[Value], sort: Sort, evaluator: Evaluator, most: int) -> list[Value]:
    """Up to `most` values outside `taken`. An infinite sort may have more that are not found."""
    stream = islice(_stream(sort, evaluator), len(taken) + most)
    fresh = (value for value in stream if value not in taken)
    if evaluator.sorts.doubts(sort) and not evaluator.comparison.is_exact(sort):
        fresh = (v for v in fresh if not any(evaluator.equal(v, t, sort, NOWHERE) for t in taken))
    return list(islice(fresh, most))


def _stream(sort: Sort, evaluator: Evaluator) -> Iterator[Value]:
    """Values of the sort, small ones first; a recursive sort yields one before it recurs."""

    def some(of: Sort) -> Term:
        return Literal(evaluator.default(of), of)

    def each(of: Sort) -> Iterator[Term]:
        return (Literal(value, of) for value in _stream(of, evaluator))

    if sort in (POS, NAT):
        yield from count(_LEAST[sort])
        return
    if sort in (INT, REAL):
        yield 0
        for number in count(1):
            yield from (number, -number)
    if evaluator.size(sort) is not None:
        yield from evaluator.values(sort)
        return
    yield evaluator.default(sort)
    terms: Iterator[Term] = iter(())
    match sort:
        case Container("List", element):
            yield from ((evaluator.default(element),) * length for length in count(1))
        case Container("Set" | "FSet", element):
            terms = (Builtin("set", (term,), sort) for term in each(element))
        case Container(_, element):
            terms = (Builtin("bag", (some(element), Literal(n, POS)), sort) for n in count(1))
        case Arrow((domain,), codomain):
            terms = (Builtin("update", (some(sort), some(domain), v), sort) for v in each(codomain))
        case Named(name):
            for symbol, *_ in evaluator.data.constructors[name]:
                fields = domain_of(symbol.sort)
                endless = [i for i, field in enumerate(fields) if evaluator.size(field) is None]
                for term in each(fields[endless[0]]) if endless else ():
                    arguments = [term if i == endless[0] else some(f) for i, f in enumerate(fields)]
                    yield evaluator.value(Apply(symbol, tuple(arguments), sort))
    yield from map(evaluator.value, terms)

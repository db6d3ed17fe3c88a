"""Where two values of one sort differ: `[1, 2]` and `[1, 3]` do at `[1]`, from 2 to 3."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Function, Value, ordered
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import Arrow, Container, Named, Sort

_DEEPEST = 8


class Difference(NamedTuple):
    """The part at `path`, such as `[0].state`, has two values. A new element has no `before`."""

    path: str
    sort: Sort
    before: Value | None
    after: Value


def differences(
    evaluator: Evaluator, whole: Difference, depth: int = _DEEPEST
) -> Iterator[Difference]:
    """The smallest elements, named fields and entries of functions that account for it."""
    parts = _parts(evaluator, whole) if depth else []
    if not parts:
        yield whole
    for part in parts:
        if part.before != part.after:
            yield from differences(evaluator, part._replace(path=whole.path + part.path), depth - 1)


def _parts(evaluator: Evaluator, whole: Difference) -> list[Difference]:
    """Empty unless the two values have one shape, but for elements at the end of a list."""
    match whole.sort, whole.before, whole.after:
        case Container("List", element), tuple() as before, tuple() as after if (
            len(before) == len(after) or after[: len(before)] == before
        ):
            pairs = enumerate(zip_longest(before, after))
            return [Difference(f"[{index}]", element, *pair) for index, pair in pairs]
        case Named() as sort, (index, *before), (other, *after) if index == other:
            names = evaluator.sorts.constructors(sort)[index].projections
            fields = zip(names, evaluator.sorts.fields(sort, index), before, after, strict=True)
            named = [Difference(f".{name.name}", *rest) for name, *rest in fields if name]
            return named if len(named) == len(names) else []
        case Arrow((domain,), codomain), Function() as before, Function() as after if (
            before.base == after.base
        ):
            with suppress(EvaluationError):  # a partial function may have no value at a key
                return [
                    Difference(f"({evaluator.text(k, domain)})", codomain, before(k), after(k))
                    for k in ordered({*before.table, *after.table})
                ]
    return []

"""Finds the fixpoints that need not exist, because they negate their own variable.

`mu X. <a>X => [b]false` negates `X` once, and is refused. `mu X. ![a]!X` negates it twice.
"""

from collections.abc import Iterator

from wms_symbolic.errors import InputError
from wms_symbolic.language.syntax.diagnostics import quoted
from wms_symbolic.language.trees.formulas import (
    Connective,
    Fixpoint,
    Formula,
    Modality,
    Quantifier,
    Recursion,
)


def monotonicity_errors(formula: Formula) -> Iterator[InputError]:
    pending: list[tuple[Formula, bool, dict[str, bool]]] = [(formula, True, {})]
    while pending:
        formula, positive, binders = pending.pop()
        match formula:
            case Connective(operator=operator, parts=parts):
                for index, part in enumerate(parts):
                    negated = operator in ("!", "=>") and index == 0
                    pending.append((part, positive != negated, binders))
            case Quantifier(body=body) | Modality(body=body):
                pending.append((body, positive, binders))
            case Fixpoint(name=name, body=body):
                pending.append((body, positive, binders | {name: positive}))
            case Recursion(name=name) if binders[name] != positive:
                message = f"the formula is not monotone: {quoted(name)} is negated in its fixpoint"
                hint = "the `!`s, and left sides of `=>`, between the two must be even in number"
                yield InputError(message, formula.at, hint)

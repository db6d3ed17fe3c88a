"""Plans: how to find the values of some variables that satisfy a guard."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

from wms_symbolic.language.trees.terms import Term, Variable

# The cost of a search that is expected to succeed. No finite cost is higher.
SEARCH = 1e9


class Test(NamedTuple):
    """Go on only if `term` holds."""

    term: Term


class Bind(NamedTuple):
    """Give `variable` the value of `term`."""

    variable: Variable
    term: Term


class Each(NamedTuple):
    """Go on once for each element of the list `term`, which has no duplicates."""

    variable: Variable
    term: Term


Step: TypeAlias = Test | Bind | Each


class Problem(NamedTuple):
    """Find the values of `needed` for which some values of the others satisfy `guard`."""

    variables: tuple[Variable, ...]
    guard: Term
    needed: tuple[Variable, ...]


class Plan(NamedTuple):
    """The steps give a value to every needed variable, and may use further variables of their own.

    `cost` is 0 without `Each`, and otherwise estimates the candidates tried. It is infinite if no
    bound was found for a variable: a step then looks for one with the actual values in hand, and
    raises EvaluationError if there is none.
    """

    steps: tuple[Step, ...]
    cost: float
    problem: Problem | None = None

"""Plans: the steps that list the values of some variables that satisfy a guard.

for x in range(0, n)        the plan for x, y: Nat
  let y = x + 1             and the guard x < n && y == x + 1 && y != 3
  test y != 3
"""

from typing import NamedTuple, TypeAlias

from wms_symbolic.data.values.building import free_in_order
from wms_symbolic.data.values.sort_values import Sorts
from wms_symbolic.data.values.value_text import term_text
from wms_symbolic.language.trees.terms import Literal, Term, Variable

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

    @property
    def known(self) -> tuple[Variable, ...]:
        return free_in_order(self.guard, bound=self.variables)


class Plan(NamedTuple):
    """The steps give a value to every needed variable, and may use further variables of their own.

    `cost` is 0 without `Each`, and otherwise estimates the candidates tried. It is infinite if no
    bound was found for a variable: a step then looks for one with the actual values in hand, and
    raises EvaluationError if there is none.
    """

    steps: tuple[Step, ...]
    cost: float
    problem: Problem | None = None

    @property
    def is_varying(self) -> bool:
        """Whether the length of a loop depends on values, so that `cost` is only a guess."""
        return any(type(step) is Each and type(step.term) is not Literal for step in self.steps)


def plan_text(sorts: Sorts, plan: Plan) -> str:
    """One step to a line, indented by the loops around it."""
    lines, indent = [], ""
    for step in plan.steps:
        term = term_text(sorts, step.term)
        if isinstance(step, Test):
            lines.append(f"{indent}test {term}")
        elif isinstance(step, Bind):
            lines.append(f"{indent}let {step.variable.name} = {term}")
        else:
            lines.append(f"{indent}for {step.variable.name} in {term}")
            indent += "  "
    return "\n".join(lines)

"""Guesses, before any values are in hand, whether a search will end well.

No answer depends on a guess. It picks the partner that lists the values of a communication.
"""

import math
from collections.abc import Sequence

from wms_symbolic.data.planning.facts import Fact, is_known
from wms_symbolic.data.plans import SEARCH, Plan, Problem
from wms_symbolic.data.rewriting.simplification import Simplifier
from wms_symbolic.data.solving.idle import IdleSearch
from wms_symbolic.data.solving.solution_search import Search, Tools, planned
from wms_symbolic.data.solving.splitting import Part, Splitting
from wms_symbolic.data.values.building import is_operation, sort_name
from wms_symbolic.language.trees.terms import Builtin, Literal, Symbol, Term, Variable
from wms_symbolic.language.trees.traversal import conjuncts, free_variables, operands, spine

_FUEL = 200
_SPLITS = 3


def choose_search(
    tools: Tools, problem: Problem, uses: Sequence[Term]
) -> tuple[Search | IdleSearch, Sequence[Variable], float]:
    """The planner's `Chooser`."""
    is_promising = _is_promising(tools.simplifier, problem)
    uses = [use for use in uses if not free_variables(use).isdisjoint(problem.needed)]
    may_idle = not is_promising and uses and not all(v in uses for v in problem.needed)
    search = IdleSearch(tools, problem, uses) if may_idle else Search(tools, problem)
    return search, search.known, SEARCH if is_promising else math.inf


def is_hopeless(plan: Plan) -> bool:
    """Whether the plan has to list a variable that no values of the others can bound."""
    for step in plan.steps if plan.cost == math.inf else ():
        match step.term:
            case Builtin("@search", (Literal(search), *_)):
                return _lacks_a_bound(search)
    return False


def _lacks_a_bound(search: Search | IdleSearch) -> bool:
    unknown = set(search.problem.variables)
    facts = [Fact(part) for part in conjuncts(search.problem.guard)]
    reached = {v for fact in facts if _may_hide_a_bound(fact, unknown) for v in fact.free}
    while more := [f for f in facts if f.free & reached & unknown and f.free - reached]:
        reached = reached.union(*[fact.free for fact in more])
    return not reached.issuperset(search.listed)


def _may_hide_a_bound(fact: Fact, unknown: set[Variable]) -> bool:
    """The planner has already made what it can of comparisons with the variables themselves."""
    match fact.term:
        case Builtin("!=", sides) | Builtin("!", (Builtin("in", sides),)):
            return any(type(side) is not Variable and not is_known(side, unknown) for side in sides)
    if not fact.constraints:
        return True
    atoms = [atom for atom in fact.constraints[0].form.factors if not is_known(atom, unknown)]
    return len(atoms) > 1 or any(
        type(a) is not Variable and not is_operation(a, "mod") for a in atoms
    )


def _is_promising(simplifier: Simplifier, problem: Problem) -> bool:
    """Whether it needs one witness, or has a bound in sight."""
    variables, guard, needed = problem
    walked: set[Variable] = set()
    for part in operands(guard, "&&"):
        head, arguments = spine(part)
        lists = [a for a in arguments if sort_name(a.sort) == "List"]
        if type(head) is Symbol and any(free_variables(a).isdisjoint(variables) for a in lists):
            walked |= free_variables(part)
    if walked.issuperset(needed):
        return True
    if not free_variables(guard).issuperset(needed):
        return False
    return _ends(simplifier, Part(variables, guard, needed), _SPLITS)


def _ends(simplifier: Simplifier, part: Part, depth: int) -> bool:
    """Whether a few splits on constructors leave only parts with bounds."""
    rest = planned(simplifier, part, _FUEL)[1]
    if not rest.variables:
        return True
    variable = rest.variables[0]
    if not depth or not simplifier.sorts.constructors(variable.sort):
        return False
    parts = Splitting(simplifier).by_constructor(rest, variable)
    return all(_ends(simplifier, smaller, depth - 1) for smaller in parts)

"""Lets a lambda stand for a function over a wider sort, as mCRL2 does in an operand.

    (lambda n: Nat . n + 1)[0 -> 5]              where Int -> Pos is needed, is read as
    (lambda n: Int . Int2Nat(n) + 1)[0 -> 5]

So the function has no value outside its written sort, unless its body ignores the argument.
"""

from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import Arrow, Binder, Builtin, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables, substitute
from wms_symbolic.language.trees.upcasts import domain_of, is_open, rank, widens


def widened(binder: Binder, needed: Sort) -> Binder:
    """`binder` over the domain of `needed`, if it is a lambda that can be; otherwise as it is."""
    sort = binder.sort
    if not isinstance(sort, Arrow) or len(sort.domain) != len(domain_of(needed)):
        return binder
    wider = {
        variable: Variable(variable.name, other, variable.at)
        for variable, other in zip(binder.variables, domain_of(needed), strict=True)
        if not is_open(other) and variable.sort != other and widens(variable.sort, other)
    }
    if not wider:
        return binder
    conversions: dict[Variable, Term] = {}
    for variable in wider.keys() & free_variables(binder.body):
        if rank(variable.sort) is None:
            return binder
        name = f"{sort_text(wider[variable].sort)}2{sort_text(variable.sort)}"
        conversions[variable] = Builtin(name, (wider[variable],), variable.sort, variable.at)
    variables = tuple([wider.get(variable, variable) for variable in binder.variables])
    arrow = Arrow(tuple([variable.sort for variable in variables]), sort.codomain)
    return Binder("lambda", variables, substitute(binder.body, conversions), arrow, binder.at)

"""Opens up the maps and quantifiers that hide what a guard says about its unknowns.

among(x, [n, 3])    for a recursive test of membership, becomes    x == n || x == 3
"""

from collections.abc import Sequence, Set

from wms_symbolic.data.planning.domains import Domains, whole_sort
from wms_symbolic.data.planning.elimination import Elimination
from wms_symbolic.data.planning.facts import SELECTORS, Normaliser, is_known
from wms_symbolic.data.planning.number_bounds import Bounds
from wms_symbolic.data.rewriting.routines import Routine
from wms_symbolic.data.rewriting.simplification import Known, Simplifier
from wms_symbolic.data.three_valued import witness
from wms_symbolic.data.values.building import (
    constant_value,
    disjunction,
    fits,
    function_body,
    is_bool,
    is_operation,
    predicate,
)
from wms_symbolic.data.values.representation import Function
from wms_symbolic.language.trees.deep_equality import some
from wms_symbolic.language.trees.terms import BOOL, Binder, Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import children, free_variables, negation, subterms
from wms_symbolic.language.trees.upcasts import domain_of, element_of

_MOST_INSTANCES = 64

# The fuel for one step of eliminating a quantifier.
_ELIMINATION = 8


class Unfolder(Simplifier):
    """Simplifies, and also inlines up to `fuel` calls that have an unknown in their arguments."""

    def __init__(self, simplifier: Simplifier, unknown: Set[Variable], fuel: int) -> None:
        super().__init__(simplifier.interpreter)
        self._plain = simplifier
        self._unknown = unknown
        self.fuel = fuel
        self._conditions: dict[Routine, list[frozenset[Variable]]] = {}

    def substitutes(self, value: Term) -> bool:
        return True

    def operation(self, term: Builtin, arguments: Sequence[Term]) -> Term:
        """Also applies the user's equation for comparing two terms that show their constructors."""
        result = super().operation(term, arguments)
        if type(result) is not Builtin or result.operator not in ("==", "<", "<="):
            return result
        equations, sides = self.sorts.equations, result.arguments
        symbol = equations.comparison(result.operator, sides[0].sort)
        if not equations.of(symbol) or not all(map(self.constructed, sides)) or self.fuel <= 0:
            return result
        self.fuel -= 1
        routine = self.interpreter.routines[symbol, len(sides)]
        unfolded = self.bind(routine.parameters, sides, routine.tree, {})
        # Identical terms are compared without any equation.
        return result if any(is_operation(t, "@stuck") for t in subterms(unfolded)) else unfolded

    def inlines(self, routine: Routine, arguments: Sequence[Term]) -> bool:
        if routine.is_small:
            return True
        if not routine.clauses or all(is_known(a, self._unknown) for a in arguments):
            return False
        if self.fuel <= 0 or (routine.is_recursive and not self._is_decided(routine, arguments)):
            return False
        self.fuel -= 1
        return True

    def _is_decided(self, routine: Routine, arguments: Sequence[Term]) -> bool:
        """Whether the arguments decide one of the body's conditions, which may end a recursion."""
        if any(map(self._guesses_a_part, arguments)):
            return False
        if routine not in self._conditions:
            self._conditions[routine] = _conditions(routine.body)
        shown = {p for p, a in zip(routine.parameters, arguments, strict=True) if self._shows(a)}
        return any(shown >= variables for variables in self._conditions[routine])

    def _guesses_a_part(self, term: Term) -> bool:
        """Whether the term takes an unknown apart, which a recursion could go on doing for ever."""
        if type(term) is Builtin and term.operator in SELECTORS:
            return not is_known(term, self._unknown)
        return some(self._guesses_a_part, children(term))

    def _shows(self, term: Term) -> bool:
        if type(term) is Builtin:
            return term.operator in ("list", "|>")
        return type(term) is Literal or self.constructed(term) is not None

    def unknown_call(self, call: Term, head: Term, arguments: Sequence[Term]) -> Term:
        function = constant_value(head)
        if type(function) is not Function or len(arguments) != len(domain_of(head.sort)):
            return call
        if self.fuel <= 0 or is_known(call, self._unknown):
            return call
        self.fuel -= 1
        return self.bind(function.code.term.variables, arguments, function_body(function), {})

    def binder(self, term: Binder, known: Known) -> Term:
        """Gets rid of a quantifier that has an unknown inside, as far as it can."""
        result = super().binder(term, known)
        if type(result) is not Binder or not is_bool(result.sort):
            return result
        if is_known(result, self._unknown):
            return result
        variables, body = result.variables, witness(result)
        found = self._written_out(variables, body) or self.eliminated(variables, body)
        if found is None:
            return result
        return found if result.kind == "exists" else self.simplify(negation(found))

    def eliminated(self, variables: tuple[Variable, ...], body: Term) -> Term | None:
        """`exists variables. body` with less under the quantifier."""
        if self.fuel < _ELIMINATION:
            return None
        self.fuel -= _ELIMINATION
        self.interpreter.effort.read(body)
        outer = self._unknown
        try:
            # What remains of this quantifier, and those inside it, are then dealt with too.
            self._unknown = outer | set(variables) | free_variables(body)
            found = Elimination(self._plain, variables, body).step()
            if found is None and (opened := self.simplify(body)) != body:
                found = Elimination(self._plain, variables, opened).step()
            return found and self.simplify(found)
        finally:
            self._unknown = outer

    def _written_out(self, variables: tuple[Variable, ...], body: Term) -> Term | None:
        """`exists variables. body` as a disjunction, if the first has a few fixed values."""
        first, *others = variables
        hidden = free_variables(body)
        facts = Normaliser(self._plain, hidden).facts([body])
        domain = Domains(self._plain, hidden).direct(first, facts, Bounds(facts, hidden))
        domain = domain or whole_sort(self.sorts, first)
        if not domain or domain.size > min(self.fuel, _MOST_INSTANCES):
            return None
        values = constant_value(self.simplify(domain.term))
        if values is None or len(values) > _MOST_INSTANCES:
            return None
        self.fuel -= len(values)
        body = Binder("exists", tuple(others), body, BOOL) if others else body
        body = predicate("&&", fits(first, first.sort, element_of(domain.term.sort)), body)
        cases = [self.simplify(body, {first: Literal(v, first.sort)}) for v in values]
        return self.simplify(disjunction(cases))


def _conditions(body: Term) -> list[frozenset[Variable]]:
    """The variables of each test in a body."""
    lazy = [t for t in subterms(body) if type(t) is Builtin and t.operator in ("if", "&&", "||")]
    return [variables for term in lazy if (variables := free_variables(term.arguments[0]))]

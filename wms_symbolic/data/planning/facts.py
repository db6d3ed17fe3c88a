"""Splits a guard into facts: conjuncts, each in the form that says most about the unknowns.

!(x >= n || b) && l == y |> m    for unknown x, y, m and known n, b, l, becomes
x < n,  !b,  l != [],  y == head(l),  m == tail(l)
"""

from collections.abc import Iterable, Sequence, Set
from functools import cached_property, partial
from itertools import permutations
from typing import TypeGuard

from wms_symbolic.data.operations.catalogue import NARROWINGS, WIDENINGS
from wms_symbolic.data.planning.linear_forms import ZERO, Constraint, constraints
from wms_symbolic.data.rewriting.simplification import Simplifier
from wms_symbolic.data.values.building import (
    OPPOSITE,
    choice,
    constant_value,
    disjunction,
    fits,
    is_bool,
    is_number,
    is_operation,
    number,
    predicate,
)
from wms_symbolic.data.values.representation import ordered
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    INT,
    NAT,
    POS,
    REAL,
    TRUE,
    Apply,
    Binder,
    Builtin,
    Literal,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import (
    children,
    conjunction,
    conjuncts,
    free_variables,
    negation,
)
from wms_symbolic.language.trees.upcasts import element_of

EQUALITIES = ("==", "@same")

SELECTORS = frozenset(("head", "tail", "rhead", "rtail", "@field"))

_ARITHMETIC = frozenset(("==", "!=", *OPPOSITE, "+", "-", "*", "/", "min", "max"))

_SHORT = 64


class Fact:
    """A conjunct. `rank` is the place in the guard of the conjunct that it comes from."""

    def __init__(self, term: Term, rank: int = 0) -> None:
        self.term = term
        self.rank = rank
        self.free = free_variables(term)

    @cached_property
    def constraints(self) -> list[Constraint]:
        return constraints(self.term)

    @cached_property
    def exposed(self) -> set[Variable]:
        """The variables that it might bound: one of which it only takes a part is not such."""
        found = set()
        pending = [self.term]
        while pending:
            term = pending.pop()
            if type(term) is Variable:
                found.add(term)
            elif type(term) is not Builtin or term.operator not in SELECTORS:
                pending += children(term)
        return found

    @cached_property
    def equated(self) -> list[tuple[Variable, Term]]:
        """Each side of an equation that is a variable, with the other side if that lacks it."""
        sides = self.term.arguments if is_equation(self.term) else ()
        return [
            (side, other)
            for side, other in permutations(sides, 2)
            if type(side) is Variable and is_known(other, {side})
        ]

    def definition(self, unknown: Set[Variable]) -> tuple[Variable, Term] | None:
        """An unknown variable that the fact equates with a term without unknowns."""
        for variable, other in self.equated:
            if variable in unknown and is_known(other, unknown):
                return variable, other
        return None

    def solved(self, variable: Variable) -> tuple[Term, Term] | None:
        """The value that an equation gives a variable, and the condition on which there is one."""
        for side, value in self.equated:
            if side == variable:
                return value, fits(value, variable.sort)
        form = self.constraints[0].form if len(self.constraints) == 2 else ZERO
        if not form.is_linear_in(variable):
            return None
        factor = form.factors[variable]
        rest = form.without(variable).scaled(-1 if factor > 0 else 1)
        if abs(factor) > 1 and form.is_whole:
            parts = rest.term(), number(abs(factor))
            value = Builtin("div", parts, INT)
            divides = predicate("==", Builtin("mod", parts, NAT), number(0))
            return value, conjunction([divides, fits(value, variable.sort)])
        value = (rest.divided(abs(factor)) if abs(factor) > 1 else rest).term()
        return value, fits(value, variable.sort)


def is_equation(term: Term) -> TypeGuard[Builtin]:
    return type(term) is Builtin and term.operator in EQUALITIES


def is_known(term: Term, unknown: Set[Variable]) -> bool:
    if type(term) is Variable:
        return term not in unknown
    return unknown.isdisjoint(free_variables(term))


class Normaliser:
    """Takes conjunctions apart, moves negations inwards, and inverts patterns in equations.

    A part may rely on the parts before it, as a field does on the test for its constructor.
    """

    def __init__(self, simplifier: Simplifier, unknown: Set[Variable]) -> None:
        self._sorts = simplifier.sorts
        self._on = simplifier.on
        self._is_total = simplifier.is_total
        self._unknown = unknown

    def facts(self, terms: Iterable[Term], rank: int = 0) -> list[Fact]:
        found = []
        for term in terms:
            for part in conjuncts(term):
                fact = Fact(part, rank)
                parts = None if self._unknown.isdisjoint(fact.free) else self._rewrite(part)
                found += [fact] if parts is None else self.facts(parts, rank)
        return found

    def _rewrite(self, term: Term) -> list[Term] | None:
        if type(term) is Variable:
            return [predicate("==", term, TRUE)]
        if type(term) is not Builtin:
            return None
        match term.operator, term.arguments:
            case "!", (operand,):
                return self._denial(operand)
            case "=>", (premise, conclusion):
                return [predicate("||", negation(premise), conclusion)]
            case "==" | "@same", (left, right):
                if is_known(right, self._unknown):
                    return self._inverse(term.operator, left, right)
                if is_known(left, self._unknown):
                    return self._inverse(term.operator, right, left)
            case operator, (left, right) if operator in OPPOSITE:
                return self._cross_multiplied(operator, left, right)
            case "@is", (subject, case):
                index = constant_value(case)
                sorts = self._sorts
                is_plain = not sorts.equations.may_be_opaque(subject.sort)
                if is_plain and index is not None and not sorts.fields(subject.sort, index):
                    value = Literal(sorts.make(subject.sort, index), subject.sort)
                    return [predicate("@same", subject, value)]
        return None

    def _cross_multiplied(self, operator: str, left: Term, right: Term) -> list[Term] | None:
        """Takes an unknown that is sure to be positive out of a divisor."""
        for side, other, order in ((left, right, 1), (right, left, -1)):
            match side:
                case Builtin("/", (dividend, divisor)) if divisor.sort == POS:
                    if not is_known(divisor, self._unknown):
                        sides = dividend, self._on("*", REAL, other, divisor)
                        return [predicate(operator, *sides[::order])]
        return None

    def _denial(self, term: Term) -> list[Term] | None:
        match term:
            case Variable():
                return [predicate("==", term, FALSE)]
            case Builtin("!" | "==" | "!="):
                return [negation(term)]
            case Builtin("||", (left, right)):
                return [negation(left), negation(right)]
            case Builtin("=>", (premise, conclusion)):
                return [premise, negation(conclusion)]
            case Builtin("&&", (left, right)):
                return [predicate("||", negation(left), negation(right))]
            case Builtin("if", (condition, then, otherwise)):
                return [choice(condition, negation(then), negation(otherwise), BOOL)]
            case Builtin("in", (element, Builtin("list" | "set", elements))):
                return [predicate("!=", element, other) for other in elements]
            case Builtin(operator, (left, right)) if operator in OPPOSITE and is_number(left.sort):
                return [predicate(OPPOSITE[operator], left, right)]
            case Binder("forall", variables, body):
                return [Binder("exists", variables, negation(body), BOOL, term.at)]
        return None

    def _inverse(self, equals: str, pattern: Term, known: Term) -> list[Term] | None:
        """`pattern == known` as equations for the parts of the pattern."""
        if type(pattern) is Apply:
            return self._inverse_constructor(equals, pattern, known)
        if type(pattern) is not Builtin:
            return None
        operator, arguments = pattern.operator, pattern.arguments
        if operator in NARROWINGS or operator in WIDENINGS:
            return [fits(known, pattern.sort), predicate(equals, arguments[0], known)]
        if is_bool(pattern.sort):
            if operator == "!":
                return [predicate(equals, arguments[0], negation(known))]
            return [choice(known, pattern, negation(pattern), BOOL)]
        if operator == "/" and not is_known(arguments[1], self._unknown):
            dividend, divisor = arguments
            product = self._on("*", REAL, known, divisor)
            return [predicate("!=", divisor, number(0)), predicate(equals, product, dividend)]
        if operator == "list":
            length = self._on("==", BOOL, self._on("#", NAT, known), number(len(arguments)))
            sort = element_of(known.sort)
            parts = [self._on(".", sort, known, number(n)) for n in range(len(arguments))]
            return [length, *map(partial(predicate, equals), arguments, parts)]
        if operator in ("|>", "<|"):
            element, rest = arguments if operator == "|>" else arguments[::-1]
            end, others = ("head", "tail") if operator == "|>" else ("rhead", "rtail")
            return [
                self._on("!=", BOOL, known, Literal((), known.sort)),
                predicate(equals, element, self._on(end, element_of(known.sort), known)),
                predicate(equals, rest, self._on(others, known.sort, known)),
            ]
        return None

    def _inverse_constructor(self, equals: str, pattern: Apply, known: Term) -> list[Term] | None:
        equations, sorts = self._sorts.equations, self._sorts
        index = equations.free_constructor(pattern.head)
        if index is None or equations.of(equations.comparison("==", pattern.sort)):
            return None
        parts = [self._on("@is", BOOL, known, number(index))]
        for n, sort in enumerate(sorts.fields(pattern.sort, index)):
            field = self._on("@field", sort, known, number(index), number(n))
            parts.append(predicate(equals, pattern.arguments[n], field))
        return parts

    def cases(self, term: Term) -> list[Term]:
        """Terms whose disjunction is this one; none if it holds no choice."""
        match self.alternatives(term) or self._hoisted(term) or term:
            case Builtin("||", (left, right)):
                # The right operand may only have a value where the left one is false.
                before = TRUE if self._is_total(right) else negation(left)
                return [left, conjunction([before, right])]
            case Builtin("if", (test, then, otherwise)):
                return [conjunction([test, then]), conjunction([negation(test), otherwise])]
            case Builtin("!=", (left, right)) if is_number(left.sort):
                return [predicate(operator, left, right) for operator in "<>"]
        return []

    def _hoisted(self, term: Term) -> Builtin | None:
        """Arithmetic with an `if` somewhere inside, as an `if` with the arithmetic inside."""
        if type(term) is not Builtin or is_known(term, self._unknown):
            return None
        if term.operator == "if":
            return term
        for place, argument in enumerate(term.arguments if term.operator in _ARITHMETIC else ()):
            if inner := self._hoisted(argument):
                condition, *results = inner.arguments
                return self._branched(term, place, condition, results)
        return None

    def _branched(self, term: Builtin, place: int, test: Term, results: Sequence[Term]) -> Builtin:
        """`if(test, ...)`, whose branches are the term with each result as that argument."""
        before, after = term.arguments[:place], term.arguments[place + 1 :]
        then, otherwise = (self._on(term.operator, term.sort, *before, r, *after) for r in results)
        return choice(test, then, otherwise, term.sort)

    def alternatives(self, term: Term) -> Builtin | None:
        """The fact as an `||` or an `if`, if it has a choice inside."""
        if type(term) is not Builtin:
            return None
        operator, arguments = term.operator, term.arguments
        if operator in ("||", "if"):
            return term
        if operator not in (*EQUALITIES, *OPPOSITE, "!=", "in"):
            return None
        for side, argument in enumerate(arguments):
            if is_known(argument, self._unknown):
                continue
            if is_operation(argument, "if"):
                condition, *results = argument.arguments
            elif is_operation(argument, "abs"):
                (operand,) = argument.arguments
                condition = predicate("<", operand, number(0))
                results = [self._on("-", argument.sort, operand), operand]
            elif is_bool(argument.sort) and type(argument) is not Variable:
                condition, results = argument, [TRUE, FALSE]
            else:
                continue
            return self._branched(term, side, condition, results)
        if operator == "in" and (listed := _enumerated(arguments[1])):
            cases = [predicate("==", arguments[0], element) for element in listed]
            return predicate("||", cases[0], disjunction(cases[1:]))
        return None


def _enumerated(container: Term) -> Sequence[Term]:
    if type(container) is Builtin and container.operator in ("list", "set"):
        return container.arguments
    value = constant_value(container)
    if type(value) in (tuple, frozenset) and len(value or ()) <= _SHORT:
        return [Literal(element, element_of(container.sort)) for element in ordered(value or ())]
    return ()

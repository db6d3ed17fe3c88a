"""Simplifies terms: folds what is closed, prunes what is decided, and inlines small maps.

if(2 * 3 > 5, n + 2 * 3, 0)    becomes    n + 6
"""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

from wms_symbolic.data.rewriting.reductions import Reductions, connect
from wms_symbolic.data.rewriting.routines import Routine
from wms_symbolic.data.three_valued import DECISIVE
from wms_symbolic.data.values.building import (
    applied,
    choice,
    constant_value,
    function_body,
    is_bool,
    membership,
    number,
    predicate,
    sort_name,
)
from wms_symbolic.data.values.representation import Comprehension
from wms_symbolic.errors import EvaluationError, Position
from wms_symbolic.language.trees.deep_equality import some
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    Apply,
    Binder,
    Builtin,
    Literal,
    Symbol,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.traversal import free_variables, negation, primed, spine

# Variables that are to be replaced, by terms that are already simplified.
Known: TypeAlias = Mapping[Variable, Term]

_NOTHING: Known = {}

# The effort that folding a term may take, once a search has given up.
_AFTER_A_DEFEAT = 4000


class Simplifier(Reductions):
    def simplify(self, term: Term, known: Known = _NOTHING) -> Term:
        """After putting in the (simplified) terms of `known`. A stuck subterm stays as it is."""
        if type(term) is Variable:
            return known.get(term, term) if known else term
        if type(term) is Builtin:
            return self._builtin(term, known)
        if type(term) is Literal:
            return term
        if type(term) is Apply:
            head, arguments = spine(term)
            simplified = [self.simplify(argument, known) for argument in arguments]
            return self._apply(head, simplified, known, term.at)
        if type(term) is Where:
            values = [self.simplify(value, known) for value in term.values]
            return self.bind(term.variables, values, term.body, known)
        if type(term) is Binder:
            return self.binder(term, known)
        return self._fold(term)

    def _fold(self, term: Term) -> Term:
        effort, evaluate = self.interpreter.effort, self.interpreter.value
        outer = effort.folding
        try:
            effort.folding = outer or (term, effort.rounds)
            if effort.defeats < 1:
                return Literal(evaluate(term), term.sort, term.at)
            # Every pass would repeat a search that fails, which a state may never ask for.
            value = effort.within(_AFTER_A_DEFEAT, lambda: evaluate(term))
        except EvaluationError:
            return term
        finally:
            effort.folding = outer
        return term if value is None else Literal(value, term.sort, term.at)

    def _builtin(self, term: Builtin, known: Known) -> Term:
        operator = term.operator
        if operator in DECISIVE:
            left = self.simplify(term.arguments[0], known)
            if operator == "=>":
                operator, left = "||", negation(left)
            if type(left) is Literal and left.value == DECISIVE[operator]:
                return left
            return connect(operator, left, self.simplify(term.arguments[1], known))
        if operator == "if":
            return self._if(term, known)
        if operator in ("in", "count"):
            return self._member(term, known)
        return self.operation(term, [self.simplify(a, known) for a in term.arguments])

    def _if(self, term: Builtin, known: Known) -> Term:
        condition = self.simplify(term.arguments[0], known)
        if type(condition) is Literal:
            return self.simplify(term.arguments[1 if condition.value else 2], known)
        then = self.simplify(term.arguments[1], known)
        otherwise = self.simplify(term.arguments[2], known)
        if type(then) in (Literal, Variable) and then == otherwise:
            return then
        if is_bool(term.sort):
            if type(then) is Literal:
                test = condition if then.value else negation(condition)
                return connect("||" if then.value else "&&", test, otherwise)
            if type(otherwise) is Literal:
                test = negation(condition) if otherwise.value else condition
                return connect("||" if otherwise.value else "&&", test, then)
        return Builtin("if", (condition, then, otherwise), term.sort, term.at)

    def _member(self, term: Builtin, known: Known) -> Term:
        """Asks a comprehension's body, which is cheaper than building the whole set or bag."""
        element, container = self.simplify(term.arguments[0], known), term.arguments[1]
        if term.operator == "in" and type(container) is not Binder and self._describes(container):
            return self._distribute(element, container, known)
        if type(container) is not Binder:
            container, known = self.simplify(container, known), {}
        if type(container) is Binder:
            variables, body = container.variables, container.body
        else:
            value = constant_value(container)
            if type(value) is not Comprehension:
                if term.operator == "in" and value in ((), frozenset()):
                    return FALSE
                return self.operation(term, (element, container))
            variables, body = value.function.code.term.variables, function_body(value.function)
        result = self.bind(variables, [element], body, known)
        if term.operator == "in" and not is_bool(body.sort):
            return self.on(">", BOOL, result, number(0))
        return result

    def _describes(self, term: Term) -> bool:
        """Whether a set is put together from comprehensions."""
        if sort_name(term.sort) != "Set":
            return False
        if type(term) is Builtin and term.operator in ("if", "+", "*", "-", "!"):
            return some(self._describes, term.arguments)
        head, arguments = spine(term)
        if type(head) is Symbol and arguments:
            routine = self.interpreter.routines[head, len(arguments)]
            return not routine.is_recursive and self._describes(routine.tree)
        return type(term) is Binder

    def _distribute(self, element: Term, container: Term, known: Known) -> Term:
        """`element in container` as a question to each part of the container."""
        x = Variable("@element", element.sort)
        if type(container) is Builtin:
            parts: list[Term] = [predicate("in", x, part) for part in container.arguments]
            if container.operator == "if":
                body: Term = choice(container.arguments[0], parts[1], parts[2], BOOL)
            else:
                body = membership(container.operator, *parts)
            return self.bind([x], [element], body, known)
        head, arguments = spine(container)
        assert isinstance(head, Symbol)
        routine = self.interpreter.routines[head, len(arguments)]
        values = [element, *[self.simplify(argument, known) for argument in arguments]]
        return self.bind([x, *routine.parameters], values, predicate("in", x, routine.tree), {})

    def _apply(self, head: Term, arguments: Sequence[Term], known: Known, at: Position) -> Term:
        """`head` is still to be simplified, and `arguments` may fill several curried lists."""
        if not arguments:
            return self.simplify(head, known)
        if type(head) is Binder:
            count = len(head.variables)
            result = self.bind(head.variables, arguments[:count], head.body, known)
            return self._apply(result, arguments[count:], {}, at) if arguments[count:] else result
        if type(head) is not Symbol:
            head = self.simplify(head, known)
            if type(head) is Binder or (type(head) is Apply and type(spine(head)[0]) is Symbol):
                head, first = spine(head)
                return self._apply(head, [*first, *arguments], {}, at)
        call = applied(head, arguments)
        assert isinstance(call, Apply)
        call = Apply(call.head, call.arguments, call.sort, at)
        if type(head) in (Symbol, Literal) and all(type(a) is Literal for a in arguments):
            return self._fold(call)
        if type(head) is Symbol and self._free_constructor(head) is None:
            routine = self.interpreter.routines[head, len(arguments)]
            if not routine.is_unfinished and self.inlines(routine, arguments):
                return self._inline(routine, arguments, at)
        return self.unknown_call(call, head, arguments)

    def inlines(self, routine: Routine, arguments: Sequence[Term]) -> bool:
        return routine.is_inlined(arguments)

    def unknown_call(self, call: Term, head: Term, arguments: Sequence[Term]) -> Term:
        return call

    def _inline(self, routine: Routine, arguments: Sequence[Term], at: Position) -> Term:
        body = routine.body
        given = dict(zip(routine.parameters, arguments, strict=True))
        once = {parameter: given.pop(parameter) for parameter in routine.used_once}
        outer, self._call_site = self._call_site, at
        try:
            return self.bind(list(given), list(given.values()), body, once)
        finally:
            self._call_site = outer

    def substitutes(self, value: Term) -> bool:
        """Whether copies of `value` are as cheap as a variable."""
        if type(value) is Builtin and value.operator in ("@field", "head"):
            return type(value.arguments[0]) is Variable
        return type(value) in (Literal, Variable)

    def bind(
        self, variables: Sequence[Variable], values: Sequence[Term], body: Term, known: Known
    ) -> Term:
        """`body whr variables = values end`, for values that are already simplified."""
        inner = dict(known)
        kept: dict[Variable, Term] = {}
        for variable, value in zip(variables, values, strict=True):
            if self.substitutes(value):
                inner[variable] = value
            else:
                kept[variable] = value
        if not kept:
            return self.simplify(body, inner)
        renamed = _enter(tuple(kept), body, inner)
        body = self.simplify(body, inner)
        free = free_variables(body)
        used = {v: value for v, value in zip(renamed, kept.values(), strict=True) if v in free}
        if type(body) is Variable or not used:
            return used.get(body, body) if type(body) is Variable else body
        return Where(tuple(used), tuple(used.values()), body, body.sort, body.at)

    def binder(self, term: Binder, known: Known) -> Term:
        inner = dict(known)
        variables = _enter(term.variables, term.body, inner)
        body = self.simplify(term.body, inner)
        free = free_variables(body)
        if term.kind in ("forall", "exists"):
            variables = tuple([v for v in variables if v in free])
            if not variables:
                return body
        result = Binder(term.kind, variables, body, term.sort, term.at)
        return self._fold(result) if free.issubset(variables) else result


def _enter(
    variables: tuple[Variable, ...], body: Term, known: dict[Variable, Term]
) -> tuple[Variable, ...]:
    """Hides the variables in `known`, and renames those that would capture one of its terms."""
    for variable in variables:
        known.pop(variable, None)
    incoming = {v.name for term in known.values() for v in free_variables(term)}
    if not any(variable.name in incoming for variable in variables):
        return variables
    taken = incoming | {v.name for v in (*variables, *free_variables(body))}
    renamed = []
    for variable in variables:
        name = primed(variable.name, taken) if variable.name in incoming else variable.name
        taken.add(name)
        renamed.append(Variable(name, variable.sort, variable.at))
    known.update(zip(variables, renamed, strict=True))
    return tuple(renamed)

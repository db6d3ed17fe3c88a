"""Partial evaluation: folds what is closed, prunes what is decided, and inlines small maps."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

from wms_symbolic.data.building import (
    OPPOSITE,
    applied,
    choice,
    element_sort,
    is_bool,
    is_empty_list,
    is_operation,
    literal,
    number,
    predicate,
    sort_name,
    spine,
)
from wms_symbolic.data.constants import constant_value
from wms_symbolic.data.operations import PARTIAL, WIDENINGS
from wms_symbolic.data.routines import Routine
from wms_symbolic.data.sorts import COMPREHENSION, LAMBDA
from wms_symbolic.data.stuck import FAULTS
from wms_symbolic.data.values import Comprehension, Function, Value, ordered
from wms_symbolic.errors import NOWHERE, EvaluationError, Position
from wms_symbolic.language.terms import (
    BOOL,
    FALSE,
    NAT,
    TRUE,
    Apply,
    Arrow,
    Binder,
    Builtin,
    Literal,
    Symbol,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.traversal import children, conjunction, free_variables, negation

if TYPE_CHECKING:
    from wms_symbolic.data.evaluator import Evaluator

# Variables that are to be replaced, by terms that are already simplified.
Known: TypeAlias = Mapping[Variable, Term]

_NO_VALUE = (*FAULTS, EvaluationError)

_SHORT = 32


def function_body(function: Function) -> Term:
    """The body of the function's lambda, with an `if` for each update."""
    code = function.code.term
    assert isinstance(code.sort, Arrow)
    body, sort = code.body, code.sort.codomain
    for key in reversed(ordered(function.table)):
        pairs = zip(code.variables, key if len(code.variables) > 1 else [key], strict=True)
        test = conjunction([predicate("==", v, literal(part, v.sort)) for v, part in pairs])
        body = choice(test, literal(function.table[key], sort), body, sort)
    return body


class Simplifier:
    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._sorts = evaluator.sorts
        self._free_constructor = evaluator.equations.free_constructor
        self._call_site = NOWHERE
        self._rules: dict[str, Callable[[Builtin], Term | None]] = {
            "!": self._not,
            "==": self._equal,
            "!=": self._equal,
            "@same": self._same,
            **dict.fromkeys(OPPOSITE, _boolean_order),
            "@is": self._constructed,
            "@field": self._constructed,
            "@holds": self._holds,
            "@stuck": self._stuck,
            **dict.fromkeys(("head", "tail", "#", ".", "|>", "<|", "++"), self._listed),
            **dict.fromkeys(WIDENINGS, lambda term: term.arguments[0]),
        }

    def simplify(self, term: Term, known: Known) -> Term:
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
        try:
            return Literal(self.evaluator.interpreter.value(term), term.sort, term.at)
        except EvaluationError:
            return term

    def _builtin(self, term: Builtin, known: Known) -> Term:
        operator = term.operator
        if operator in ("&&", "||", "=>"):
            left = self.simplify(term.arguments[0], known)
            if operator == "=>":
                operator, left = "||", negation(left)
            if type(left) is Literal and left.value == (operator == "||"):
                return left
            return _connect(operator, left, self.simplify(term.arguments[1], known))
        if operator == "if":
            return self._if(term, known)
        if operator in ("in", "count"):
            return self._member(term, known)
        return self.operation(term, [self.simplify(a, known) for a in term.arguments])

    def operation(self, term: Builtin, arguments: Sequence[Term]) -> Term:
        """The strict builtin of `term`, on other arguments that are already simplified."""
        values = [a.value for a in arguments if type(a) is Literal]
        if len(values) == len(arguments) and term.operator != "@stuck":
            try:
                value = self.evaluator.operations.function(term)(*values)
                return Literal(value, term.sort, term.at)
            except _NO_VALUE:
                pass
        term = Builtin(term.operator, tuple(arguments), term.sort, term.at)
        rule = self._rules.get(term.operator)
        return (rule and rule(term)) or term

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
                return _connect("||" if then.value else "&&", test, otherwise)
            if type(otherwise) is Literal:
                test = negation(condition) if otherwise.value else condition
                return _connect("||" if otherwise.value else "&&", test, then)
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
            value: Value = container.value if type(container) is Literal else None
            if type(value) is not Comprehension:
                if term.operator == "in" and value in ((), frozenset()):
                    return FALSE
                return self.operation(term, (element, container))
            code = value.function.code.term
            variables, body = code.variables, function_body(value.function)
        result = self.bind(variables, [element], body, known)
        if term.operator == "in" and not is_bool(body.sort):
            return self.operation(predicate(">", result, number(0)), (result, number(0)))
        return result

    def _describes(self, term: Term) -> bool:
        """Whether a set is put together from comprehensions."""
        if sort_name(term.sort) != "Set":
            return False
        if type(term) is Builtin and term.operator in ("if", "+", "*", "-", "!"):
            return any(map(self._describes, term.arguments))
        head, arguments = spine(term)
        if type(head) is Symbol and arguments:
            routine = self.evaluator.routine(head, len(arguments))
            return not routine.is_recursive and self._describes(routine.tree)
        return type(term) is Binder

    def _distribute(self, element: Term, container: Term, known: Known) -> Term:
        """`element in container` as a question to each part of the container."""
        x = Variable("@element", element.sort)
        if type(container) is Builtin:
            parts: list[Term] = [predicate("in", x, part) for part in container.arguments]
            match container.operator:
                case "if":
                    body: Term = choice(container.arguments[0], parts[1], parts[2], BOOL)
                case "!":
                    body = negation(parts[0])
                case "-":
                    body = predicate("&&", parts[0], negation(parts[1]))
                case operator:
                    body = predicate("||" if operator == "+" else "&&", *parts)
            return self.bind([x], [element], body, known)
        head, arguments = spine(container)
        assert isinstance(head, Symbol)
        routine = self.evaluator.routine(head, len(arguments))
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
            routine = self.evaluator.routine(head, len(arguments))
            if not routine.is_lowering and self.inlines(routine, arguments):
                return self._inline(routine, arguments, at)
        return self.unknown_call(call, head, arguments)

    def inlines(self, routine: Routine, arguments: Sequence[Term]) -> bool:
        return routine.is_small

    def unknown_call(self, call: Term, head: Term, arguments: Sequence[Term]) -> Term:
        return call

    def _inline(self, routine: Routine, arguments: Sequence[Term], at: Position) -> Term:
        body = routine.body
        once: dict[Variable, Term] = {}
        shared, values = [], []
        for parameter, argument in zip(routine.parameters, arguments, strict=True):
            if routine.is_used_once(parameter):
                once[parameter] = argument
            else:
                shared.append(parameter)
                values.append(argument)
        outer, self._call_site = self._call_site, at
        try:
            return self.bind(shared, values, body, once)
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

    def _not(self, term: Builtin) -> Term | None:
        return negation(term.arguments[0]) if is_bool(term.sort) else None

    def _holds(self, term: Builtin) -> Term | None:
        return term.arguments[0] if self.is_total(term.arguments[0]) else None

    def _stuck(self, term: Builtin) -> Term | None:
        if self._call_site is NOWHERE:
            return None
        return Builtin("@stuck", term.arguments, term.sort, self._call_site)

    def _same(self, term: Builtin) -> Term | None:
        exact = not self._sorts.doubts(term.arguments[0].sort)
        return self.operation(predicate("==", *term.arguments), term.arguments) if exact else None

    def _equal(self, term: Builtin) -> Term | None:
        result = self._equality(*term.arguments)
        return negation(result) if result and term.operator == "!=" else result

    def _equality(self, left: Term, right: Term) -> Term | None:
        if type(left) is Literal:
            left, right = right, left
        if type(right) is Literal and type(right.value) is bool:
            return left if right.value else negation(left)
        if type(left) is Variable:
            return TRUE if left == right else None
        if sort_name(left.sort) == "List":
            return FALSE if is_empty_list(right) and _first_and_rest(left) else None
        if not self._sorts.is_struct(left.sort):
            return None
        mine, theirs = self.constructed(left), self.constructed(right)
        if mine is None or theirs is None:
            return None
        if mine[0] != theirs[0]:
            return FALSE
        result: Term = TRUE
        for pair in reversed(list(zip(mine[1], theirs[1], strict=True))):
            result = _connect("&&", self.operation(predicate("==", *pair), pair), result)
        return result

    def constructed(self, term: Term) -> tuple[int, Sequence[Term]] | None:
        """The constructor and fields of a term that shows them."""
        if type(term) is Apply:
            index = self._free_constructor(term.head)
            return None if index is None else (index, term.arguments)
        value: Value = term.value if type(term) is Literal else None
        if type(value) is tuple and self._sorts.constructors(term.sort):
            return value[0], list(map(literal, value[1:], self._sorts.fields(term.sort, value[0])))
        return None

    def _constructed(self, term: Builtin) -> Term | None:
        subject, *numbers = term.arguments
        index, *field = [n.value for n in numbers if type(n) is Literal]
        shown = self.constructed(subject)
        if shown is None:
            sole = not field and len(self._sorts.constructors(subject.sort)) == 1
            return TRUE if sole and not self._sorts.doubts(subject.sort) else None
        if not field:
            return TRUE if shown[0] == index else FALSE
        return shown[1][field[0]] if shown[0] == index else None

    def _listed(self, term: Builtin) -> Term | None:
        """An operation on a list whose first elements show."""
        operator, (subject, *others) = term.operator, term.arguments
        if operator in ("|>", "<|", "++"):
            return _joined(term)
        if is_operation(subject, "list"):
            if operator == "#":
                return number(len(subject.arguments))
            if others and type(others[0]) is Literal and others[0].value < len(subject.arguments):
                return subject.arguments[others[0].value]
        shown = _first_and_rest(subject)
        if shown is None:
            return None
        if operator == "#":
            return Builtin("+", (number(1), self.operation(term, [shown[1]])), NAT, term.at)
        if operator != ".":
            return shown[operator == "tail"]
        if type(others[0]) is not Literal:
            return None
        index = others[0].value
        return self.operation(term, [shown[1], number(index - 1)]) if index else shown[0]

    def is_total(self, term: Term) -> bool:
        """Whether the term is sure to have a value."""
        pending = [term]
        while pending:
            term = pending.pop()
            if type(term) is Builtin:
                if term.operator == "@holds":
                    continue
                if term.operator in PARTIAL and not self._is_sole_field(term):
                    return False
                pending += term.arguments
            elif type(term) is Apply and self._free_constructor(term.head) is not None:
                pending += term.arguments
            elif type(term) is Where:
                pending += children(term)
            elif type(term) is Variable:
                if self._sorts.doubts(term.sort) - {COMPREHENSION, LAMBDA}:
                    return False
            elif type(term) is not Literal:
                return False
        return True

    def _is_sole_field(self, term: Builtin) -> bool:
        return (
            term.operator == "@field" and len(self._sorts.constructors(term.arguments[0].sort)) == 1
        )


def _connect(operator: str, left: Term, right: Term) -> Term:
    """`&&` or `||` of simplified terms."""
    decisive = operator == "||"
    if type(left) is Literal:
        return left if left.value == decisive else right
    if type(right) is Literal:
        return right if right.value == decisive else left
    return predicate(operator, left, right)


def _boolean_order(term: Builtin) -> Term | None:
    if not is_bool(term.arguments[0].sort):
        return None
    low, high = term.arguments if term.operator[0] == "<" else term.arguments[::-1]
    return _connect("||" if term.operator[-1] == "=" else "&&", negation(low), high)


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
        name = variable.name
        if name in incoming:
            while name in taken:
                name += "'"
            taken.add(name)
        renamed.append(Variable(name, variable.sort, variable.at))
        known[variable] = renamed[-1]
    return tuple(renamed)


def _first_and_rest(term: Term) -> tuple[Term, Term] | None:
    if is_operation(term, "|>"):
        return term.arguments[0], term.arguments[1]
    if is_operation(term, "list") and term.arguments:
        first, *rest = term.arguments
        if all(type(element) is Literal for element in rest):
            return first, literal(tuple([constant_value(element) for element in rest]), term.sort)
        return first, Builtin("list", tuple(rest), term.sort, term.at)
    return None


def _joined(term: Builtin) -> Term | None:
    """Drops an empty list, and keeps a short list whose elements all show in one enumeration."""
    left, right = term.arguments
    if term.operator == "++" and (is_empty_list(left) or is_empty_list(right)):
        return right if is_empty_list(left) else left
    if term.operator != "|>" and is_operation(left, "|>"):
        first, rest = left.arguments
        inner = Builtin(term.operator, (rest, right), term.sort, term.at)
        return Builtin("|>", (first, _joined(inner) or inner), term.sort, term.at)
    before = [left] if term.operator == "|>" else _shown_elements(left)
    after = [right] if term.operator == "<|" else _shown_elements(right)
    if before is None or after is None:
        return None
    return Builtin("list", (*before, *after), term.sort, term.at)


def _shown_elements(term: Term) -> Sequence[Term] | None:
    if is_operation(term, "list"):
        return term.arguments if len(term.arguments) <= _SHORT else None
    value: Value = constant_value(term)
    if value is None or len(value) > _SHORT:
        return None
    return [literal(element, element_sort(term.sort)) for element in value]

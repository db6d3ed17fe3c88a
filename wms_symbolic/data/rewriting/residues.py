"""What operations make of stuck terms.

As in mCRL2, much has a value although a part of it has none:

    #[head([]), 1] is 2        head(0 |> rest) is 0        f[1 -> head([])](2) is f(2)

All else becomes a larger stuck term with the same cause.
"""

from collections.abc import Callable, Iterable, Sequence

from wms_symbolic.data.operations.catalogue import COMPARISONS, Operations
from wms_symbolic.data.values.building import (
    LEAST,
    OPPOSITE,
    applied,
    free_in_order,
    is_operation,
    number,
    sort_name,
)
from wms_symbolic.data.values.representation import (
    Environment,
    Function,
    Opaque,
    Value,
    first_opaque,
    ordered,
)
from wms_symbolic.data.values.stuck import FAULTS, Cause, Residue, Stuck, assembled
from wms_symbolic.data.values.value_text import term_text
from wms_symbolic.errors import NOWHERE, Position
from wms_symbolic.language.trees.deep_equality import every
from wms_symbolic.language.trees.terms import (
    Apply,
    Arrow,
    Binder,
    Builtin,
    Container,
    Literal,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.traversal import children, spine, substitute, with_children
from wms_symbolic.language.trees.upcasts import domain_of, element_of

_LONGEST_TERM = 240

_BUILDING = ("list", "|>", "<|", "++", "tail", "rtail")
_ON_PARTS = (*_BUILDING, "head", "rhead", ".", "#", "@is", "@field")
_ON_FRONT = ("head", "tail", ".", "++", "<|")

_HINTS = {
    **dict.fromkeys(("head", "tail", "rhead", "rtail"), "test that the list is not [] first"),
    ".": "indices run from 0 to one less than the list's length",
    "/": "the divisor must not be 0",
}


def placed(residue: Residue, at: Position) -> Residue:
    """With `at` as the place of its cause, if that has none yet."""
    return residue.at(at) if residue.cause.provisional and at is not NOWHERE else residue


def identical(a: Value, b: Value) -> bool:
    if type(a) is not Residue or type(b) is not Residue:
        return bool(a == b)
    if type(a.parts) is type(b.parts) is tuple:
        return len(a.parts) == len(b.parts) and every(
            lambda two: identical(two[0], two[1]), zip(a.parts, b.parts, strict=True)
        )
    if type(a.parts) is type(b.parts) is Function:
        mine, theirs = a.parts.table, b.parts.table
        alike = a.parts.shares_base_with(b.parts) and mine.keys() == theirs.keys()
        return alike and all(identical(mine[key], theirs[key]) for key in mine)
    return a is b or (a.term is not None and _written_alike(a.term, b.term))


def _written_alike(a: Term, b: Term | None) -> bool:
    """Equal but for the sorts that upcasts change."""
    if type(a) is type(b) is Literal:
        return bool(a.value == b.value)
    if b is None or type(a) not in (Builtin, Apply) or type(a) is not type(b):
        return a == b
    mine, theirs = children(a), children(b)
    is_alike = getattr(a, "operator", "") == getattr(b, "operator", "") and len(mine) == len(theirs)
    return is_alike and every(lambda n: _written_alike(mine[n], theirs[n]), range(len(mine)))


def _opened(value: Value) -> Value:
    """The value with its stuck parts in place; None if it is stuck as a whole."""
    return value.parts if type(value) is Residue else value


def _front(items: Value) -> tuple[tuple[Value, ...], Residue | None]:
    """A list's first elements as far as they show, and the rest if that is stuck."""
    front = []
    while _is_stuck_on(items, "|>"):
        first, items = items.operands
        front.append(first)
    elements = _opened(items)
    return (tuple(front), items) if elements is None else ((*front, *elements), None)


def _is_stuck_on(value: Value, operator: str) -> bool:
    is_whole = type(value) is Residue and value.term is not None and bool(value.operands)
    return is_whole and is_operation(value.term, operator)


class Residues:
    def __init__(self, operations: Operations, run: Callable[[Term, Environment], Value]) -> None:
        """`run` is the interpreter's."""
        self._operations = operations
        self._comparison = operations.comparison
        self._sorts = operations.evaluator.sorts
        self._run = run

    def term(self, value: Value, sort: Sort) -> Term | None:
        """None for a stuck term that was not kept."""
        if type(value) is not Residue:
            return Literal(value, sort)
        parts = value.parts
        if parts is None:
            return value.term
        if isinstance(sort, Arrow):
            term: Term | None = Literal(parts.base, sort)
            for key in reversed(ordered(parts.table)):
                entry = self.term(parts.table[key], sort.codomain)
                update = _all([term, Literal(key, sort.domain[0]), entry])
                term = Builtin("update", update, sort) if update else None
            return term
        if isinstance(sort, Container):
            elements = _all([self.term(part, sort.element) for part in parts])
            return Builtin("list", elements, sort) if elements else None
        typed = zip(parts[1:], self._sorts.fields(sort, parts[0]), strict=True)
        fields = _all([self.term(part, field) for part, field in typed])
        return applied(self._sorts.constructors(sort)[parts[0]].symbol, fields) if fields else None

    def terms(self, values: Sequence[Value], places: Sequence[Term]) -> tuple[Term, ...] | None:
        return _all(map(self.term, values, [place.sort for place in places]))

    def text(self, term: Term) -> str:
        text = term_text(self._sorts, term)
        half = _LONGEST_TERM // 2
        return text if len(text) <= _LONGEST_TERM else f"{text[:half]} ... {text[-half:]}"

    def blocked(self, term: Apply | Builtin, values: Sequence[Value]) -> Residue:
        """The residue of an operation that needs a stuck argument."""
        cause = next(value.cause for value in values if type(value) is Residue)
        terms = self.terms(values, children(term))
        return Residue(with_children(term, terms) if terms else None, cause, None, values)

    def binder(self, term: Binder, environment: Environment, cause: Cause) -> Residue:
        variables = free_in_order(term)
        terms = self.terms([environment[variable] for variable in variables], variables)
        if terms is None or (cause.gave_up and not cause.is_meant):
            return Residue(None, cause)
        return Residue(substitute(term, dict(zip(variables, terms, strict=True))), cause)

    def failed(self, term: Apply | Builtin, values: Sequence[Value], fault: Exception) -> Value:
        """The result of an operation that raised `fault`: a residue, unless an equation helps."""
        if isinstance(fault, Stuck):
            return placed(fault.residue, term.at)
        operator = term.operator if isinstance(term, Builtin) else ""
        stuck = with_children(term, self.terms(values, children(term)) or ())
        text = self.text(stuck)
        if operator == "@absent":
            return Residue(None, _absence(text, values[0][1], term.at))
        if operator == "." and type(values[1]) is int:
            # mCRL2 gets stuck only at the end of the list, so its elements tell no states apart.
            values = (), values[1] - len(values[0])
            stuck = with_children(term, (Literal((), children(term)[0].sort), number(values[1])))
        for attempt in (_by_sort, self._by_equations):
            if isinstance(term, Builtin) and (result := attempt(term, values)) is not None:
                return result
        culprit = first_opaque(values)
        hint = _HINTS.get(operator)
        if culprit is not None:
            hint = f"no equation gives {culprit.symbol.name} a value"
        is_test = operator in COMPARISONS or operator in ("in", "@is")
        message = f"cannot decide {text}" if is_test else f"{text} has no value"
        cause = Cause(message, term.at, hint, term.at is NOWHERE, is_test, culprit is not None)
        return Residue(stuck, cause, None, values)

    def _by_equations(self, term: Builtin, values: Sequence[Value]) -> Value:
        """What the model's own equations say, such as `head([]) = 0`; otherwise None."""
        symbol = self._sorts.equations.completion(term)
        if symbol is None:
            return None
        result = self._operations.evaluator.call(symbol, tuple(values))
        return None if type(result) is Residue else result

    def builtin(self, term: Builtin, values: Sequence[Value]) -> Value:
        """A strict builtin, of whose arguments some are stuck."""
        for attempt in (self._tested, self._on_parts, self._on_front, self._by_equations):
            if (result := attempt(term, values)) is not None:
                return result
        return self.blocked(term, values)

    def _tested(self, term: Builtin, values: Sequence[Value]) -> Value:
        operator, first = term.operator, values[0]
        match operator:
            case "@holds" | "@evaluated":
                return operator == "@evaluated"
            case "@named":
                return first.term is not None and spine(first.term)[0] == values[1]
            case "@argument" if first.operands:
                return first.operands[values[1]]
            case "@ranked":
                return Residue(None, self.blocked(term, values).cause)
            case "==" | "!=" | "@same":
                equal = self.equal(first, values[1], term.arguments[0].sort)
                return None if equal is None else equal != (operator == "!=")
            case "<" | "<=" | ">" | ">=" if identical(*values):
                return "=" in operator
            case "in":
                return self._member(first, values[1], term.arguments[1].sort)
            case "update":
                return self._updated(term, *values)
        return None

    def equal(self, a: Value, b: Value, sort: Sort) -> bool | None:
        """None if the parts that are not stuck do not tell."""
        if identical(a, b):
            return True
        if type(a) is not Residue and type(b) is not Residue:
            try:
                return self._comparison.equal(a, b, sort)
            except FAULTS:
                return None
        if isinstance(sort, Container) and sort.kind == "List":
            (mine, my_rest), (theirs, their_rest) = _front(a), _front(b)
            if len(mine) != len(theirs) and not (
                my_rest if len(mine) < len(theirs) else their_rest
            ):
                return False
            pairs = [(x, y, sort.element) for x, y in zip(mine, theirs, strict=False)]
        elif (
            self._sorts.is_struct(sort) and type(a := _opened(a)) is type(b := _opened(b)) is tuple
        ):
            if a[0] != b[0]:
                return False
            pairs = list(zip(a[1:], b[1:], self._sorts.fields(sort, a[0]), strict=True))
        else:
            return None
        return False if False in [self.equal(x, y, of) for x, y, of in pairs] else None

    def _member(self, element: Value, container: Value, sort: Sort) -> bool | None:
        if not isinstance(sort, Container) or sort.kind != "List":
            return False if container == frozenset() else None
        front, rest = _front(container)
        answers = {self.equal(element, other, element_of(sort)) for other in front}
        return True if True in answers else None if rest or None in answers else False

    def _updated(self, term: Builtin, function: Value, key: Value, value: Value) -> Value:
        function = _opened(function)
        if function is None or type(key) is Residue:
            return None
        try:
            result = self._operations.function(term)(function, key, value)
        except FAULTS:
            return None
        for entry in [k for k, held in result.table.items() if held is value]:
            try:
                result.code.at(entry)
            except Stuck as stuck:
                if identical(stuck.residue, value):
                    del result.table[entry]
        return assembled(result)

    def _on_parts(self, term: Builtin, values: Sequence[Value]) -> Value:
        """An element may be stuck, but a list or a constructor value must show its parts."""
        operator = term.operator
        if operator not in _ON_PARTS:
            return None
        elements = {"|>": (0,), "<|": (1,), "list": range(len(values))}.get(operator, ())
        opened = [v if n in elements else _opened(v) for n, v in enumerate(values)]
        if None in opened:
            return None
        try:
            result = self._operations.function(term)(*opened)
        except FAULTS:
            return None
        return assembled(result) if operator in _BUILDING else result

    def _on_front(self, term: Builtin, values: Sequence[Value]) -> Value:
        """An operation on a list of which only the first elements show."""
        operator, sort = term.operator, term.arguments[0].sort
        if operator not in _ON_FRONT:
            return None
        front, rest = _front(values[0])
        if operator == "++" and () in values:
            return values[values[0] == ()]
        if operator == "head" or (operator == "." and type(values[1]) is int):
            index = 0 if operator == "head" else values[1]
            return front[index] if index < len(front) else None
        if not front or operator == ".":
            return None
        result: Value
        if operator == "tail" and rest:
            return values[0].operands[1]
        if rest:
            result = self.blocked(term, [rest, values[1]])
        elif operator == "++":
            result = values[1]
        else:
            return None
        joined = Builtin("|>", (Variable("", element_of(sort)), term), term.sort)
        for element in reversed(front):
            result = self.blocked(joined, (element, result))
        return result

    def application(self, term: Apply, values: Sequence[Value]) -> Value:
        """A function value on its arguments, of which it or some may be stuck."""
        function, *arguments = values
        sort = term.head.sort
        if type(function) is Residue and function.parts is None:
            return self._stuck_function(term, values)
        function = _opened(function)
        if Residue not in map(type, arguments):
            try:
                return self._comparison.application(sort)(function, *arguments)
            except FAULTS as fault:
                if isinstance(fault, Stuck) or function is values[0]:
                    return self.failed(term, values, fault)
                return self.blocked(term, values)
        if (only := self._comparison.only_value(function, sort)) is not None:
            return only
        if function.table or function.is_tabulated:
            return self.blocked(term, values)
        return self._applied(function.code.term, arguments)

    def _applied(self, code: Binder, arguments: Sequence[Value]) -> Value:
        return self._run(code.body, dict(zip(code.variables, arguments, strict=True)))

    def _stuck_function(self, term: Apply, values: Sequence[Value]) -> Value:
        function, *arguments = values
        made = function.term
        if type(made) is Binder:
            return self._applied(made, arguments)
        if _is_stuck_on(function, "update"):
            inner, key, value = function.operands
            equal = self.equal(key, arguments[0], domain_of(made.sort)[0])
            if equal is not None:
                return value if equal else self.application(term, [inner, *arguments])
        return self.blocked(term, values)


def _absence(agent: str, part: str, at: Position) -> Cause:
    """Why `Pilot(3).job` or `Pilot(3)@Busy` has no value."""
    having = f" with a variable `{part[1:]}`" if part[0] == "." else ""
    hint = "test the arguments first, as in `forall i: Pos. i <= N => ...`"
    return Cause(f"there is no agent `{agent}`{having}", at, hint)


def _by_sort(term: Builtin, values: Sequence[Value]) -> Value:
    """What holds of any number, such as `n >= 0` for a Nat; otherwise None."""
    if term.operator in ("min", "max") and values[0] == values[1]:
        return values[0]
    if term.operator not in OPPOSITE:
        return None
    # As `low <= high`, or as its negation `high < low`.
    is_denied = "=" not in term.operator
    low, high = values if (term.operator[0] == "<") != is_denied else values[::-1]
    if type(low) is int and type(high) is Opaque:
        return not is_denied if low <= LEAST.get(sort_name(high.sort), low - 1) else None
    if type(high) is int and type(low) is Opaque and high < LEAST.get(sort_name(low.sort), high):
        return is_denied
    return None


def _all(terms: Iterable[Term | None]) -> tuple[Term, ...] | None:
    listed = list(terms)
    known = tuple([term for term in listed if term is not None])
    return known if len(known) == len(listed) else None

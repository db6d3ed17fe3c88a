"""Rules that simplify one builtin, whose arguments are simplified already.

head(x |> l)  becomes  x        b == false  becomes  !b
"""

from collections.abc import Sequence

from wms_symbolic.data.operations.catalogue import PARTIAL, WIDENINGS
from wms_symbolic.data.rewriting.interpreter import Interpreter
from wms_symbolic.data.three_valued import DECISIVE
from wms_symbolic.data.values.building import (
    constant_value,
    is_bool,
    is_empty_list,
    is_operation,
    number,
    predicate,
    sort_name,
)
from wms_symbolic.data.values.representation import Value
from wms_symbolic.data.values.sort_values import COMPLEMENT, COMPREHENSION, LAMBDA
from wms_symbolic.errors import NOWHERE, EvaluationError
from wms_symbolic.language.trees.terms import (
    BOOL,
    FALSE,
    NAT,
    TRUE,
    Apply,
    Builtin,
    Literal,
    Sort,
    Term,
    Variable,
    Where,
)
from wms_symbolic.language.trees.traversal import children, negation
from wms_symbolic.language.trees.upcasts import element_of

_SHORT = 32


class Reductions:
    def __init__(self, interpreter: Interpreter) -> None:
        self.interpreter = interpreter
        self.sorts = interpreter.sorts
        self._free_constructor = self.sorts.equations.free_constructor
        self._call_site = NOWHERE

    def operation(self, term: Builtin, arguments: Sequence[Term]) -> Term:
        """The strict builtin of `term`, on other arguments that are already simplified."""
        values = [a.value for a in arguments if type(a) is Literal]
        if len(values) == len(arguments) and term.operator != "@stuck":
            try:
                value = self.interpreter.operations.function(term)(*values)
                return Literal(value, term.sort, term.at)
            except EvaluationError:
                pass
        term = Builtin(term.operator, tuple(arguments), term.sort, term.at)
        return (self._reduced(term, arguments[0]) if arguments else None) or term

    def on(self, operator: str, sort: Sort, *arguments: Term) -> Term:
        """As `operation`, for a builtin that is made here."""
        return self.operation(Builtin(operator, arguments, sort, arguments[0].at), arguments)

    def _reduced(self, term: Builtin, first: Term) -> Term | None:
        operator, arguments = term.operator, term.arguments
        match operator:
            case "==" | "!=":
                result = self._equality(*arguments)
                return negation(result) if result and operator == "!=" else result
            case "@is" | "@field":
                return self._constructed(term)
            case "head" | "tail" | "#" | ".":
                return self._listed(term)
            case "|>" | "<|" | "++":
                return _joined(term)
            case "!" if is_bool(term.sort):
                return negation(first)
            case "<" | "<=" | ">" | ">=" if is_bool(first.sort):
                low, high = arguments if operator[0] == "<" else arguments[::-1]
                return connect("||" if "=" in operator else "&&", negation(low), high)
            case "@same" if not self.sorts.doubts(first.sort):
                return self.on("==", BOOL, *arguments)
            case "@holds" if self.is_total(first):
                return first
            case "@stuck" if self._call_site is not NOWHERE:
                return Builtin(operator, arguments, term.sort, self._call_site)
        return first if operator in WIDENINGS else None

    def _equality(self, left: Term, right: Term) -> Term | None:
        if type(left) is Literal:
            left, right = right, left
        if type(right) is Literal and type(right.value) is bool:
            return left if right.value else negation(left)
        if type(left) is Variable:
            return TRUE if left == right else None
        if sort_name(left.sort) == "List":
            return FALSE if is_empty_list(right) and _first_and_rest(left) else None
        if not self.sorts.is_struct(left.sort):
            return None
        mine, theirs = self.constructed(left), self.constructed(right)
        if mine is None or theirs is None:
            return None
        if mine[0] != theirs[0]:
            return FALSE
        result: Term = TRUE
        for pair in reversed(list(zip(mine[1], theirs[1], strict=True))):
            result = connect("&&", self.on("==", BOOL, *pair), result)
        return result

    def constructed(self, term: Term) -> tuple[int, Sequence[Term]] | None:
        """The constructor and fields of a term that shows them."""
        if type(term) is Apply:
            index = self._free_constructor(term.head)
            return None if index is None else (index, term.arguments)
        value = constant_value(term)
        if type(value) is tuple and self.sorts.constructors(term.sort):
            return value[0], list(map(Literal, value[1:], self.sorts.fields(term.sort, value[0])))
        return None

    def _constructed(self, term: Builtin) -> Term | None:
        subject, *numbers = term.arguments
        index, *field = [n.value for n in numbers if type(n) is Literal]
        shown = self.constructed(subject)
        if shown is None:
            sole = not field and len(self.sorts.constructors(subject.sort)) == 1
            return TRUE if sole and not self.sorts.doubts(subject.sort) else None
        if not field:
            return TRUE if shown[0] == index else FALSE
        return shown[1][field[0]] if shown[0] == index else None

    def _listed(self, term: Builtin) -> Term | None:
        """An operation on a list whose first elements show."""
        operator, (subject, *others) = term.operator, term.arguments
        if is_operation(subject, "list"):
            if operator == "#":
                return number(len(subject.arguments))
            if others and type(others[0]) is Literal and others[0].value < len(subject.arguments):
                return subject.arguments[int(others[0].value)]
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
                if term.operator in PARTIAL and not self._is_harmless(term):
                    return False
                pending += term.arguments
            elif type(term) is Apply and self._free_constructor(term.head) is not None:
                pending += term.arguments
            elif type(term) is Where:
                pending += children(term)
            elif type(term) is Variable:
                if self.sorts.doubts(term.sort) - {COMPLEMENT, COMPREHENSION, LAMBDA}:
                    return False
            elif type(term) is not Literal:
                return False
        return True

    def _is_harmless(self, term: Builtin) -> bool:
        """Whether a partial operation takes the field of a sole constructor, or cannot meet a 0."""
        if term.operator == "/":
            divisor = term.arguments[1]
            return sort_name(divisor.sort) == "Pos" or bool(constant_value(divisor))
        subject = term.arguments[0]
        return term.operator == "@field" and len(self.sorts.constructors(subject.sort)) == 1


def connect(operator: str, left: Term, right: Term) -> Term:
    """`&&` or `||` of simplified terms."""
    decisive = DECISIVE[operator]
    if type(left) is Literal:
        return left if left.value == decisive else right
    if type(right) is Literal:
        return right if right.value == decisive else left
    return predicate(operator, left, right)


def _first_and_rest(term: Term) -> tuple[Term, Term] | None:
    if is_operation(term, "|>"):
        return term.arguments[0], term.arguments[1]
    if is_operation(term, "list") and term.arguments:
        first, *rest = term.arguments
        if all(type(element) is Literal for element in rest):
            return first, Literal(tuple([constant_value(element) for element in rest]), term.sort)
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
    return [Literal(element, element_of(term.sort)) for element in value]

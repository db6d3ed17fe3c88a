"""The sorts of the predefined operations: for `n: Nat`, `n + 1` is Pos and `n - 1` is Int.

A rule takes the checker, the operator, its operands and the sort that the context would like, and
gives the typed operands and the sort of the result. Each operation has one in `RULES`, and one that
is written as a call is in `FUNCTIONS` too.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from wms_symbolic.language.syntax.diagnostics import Mismatch
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.terms import (
    BOOL,
    INT,
    NAT,
    POS,
    REAL,
    Arrow,
    Container,
    Sort,
    Term,
)
from wms_symbolic.language.trees.upcasts import ANY, NUMBERS, closed, element_of, fits, join, rank
from wms_symbolic.language.typing.overloads import shows_overload
from wms_symbolic.language.typing.readings import Readings

Typed: TypeAlias = tuple[Sequence[Term], Sort]
_TypingRule: TypeAlias = Callable[[Readings, str, Sequence[Syntax], Sort], Typed]

_POS, _NAT, _INT, _REAL = range(4)

# The functions of one number that have just one sort.
FIXED: dict[str, tuple[Sort, Sort]] = {
    **{f"{a.name}2{b.name}": (a, b) for a in NUMBERS for b in NUMBERS if a is not b},
    **dict.fromkeys(("floor", "ceil", "round"), (REAL, INT)),
    "sqrt": (NAT, NAT),
}

# Per operator, the result for an argument of each of NUMBERS.
_UNARY = {
    "-": (INT, INT, INT, REAL),
    "abs": (NAT, NAT, NAT, REAL),
    "succ": (POS, POS, INT, REAL),
    "pred": (NAT, INT, INT, REAL),
}

_ANY_LIST = Container("List", ANY)
_FINITE = ("FSet", "FBag")
_SETS_AND_BAGS = ("Set", "FSet", "Bag", "FBag")


def _refusal(checker: Readings, operator: str, node: Syntax, sort: Sort, needs: str) -> Mismatch:
    hint = None
    if isinstance(sort, Container) and sort.kind == "List" and operator == "+":
        hint = "`++` joins lists"
    elif isinstance(sort, Container) and sort.kind in ("Set", "Bag") and operator in ("#", "pick"):
        hint = f"a {sort.kind} may be infinite; declare it as F{sort.kind}"
    return Mismatch(f"`{operator}` needs {needs}, not {sort_text(sort)}", checker.at(node), hint)


def _number(checker: Readings, operator: str, node: Syntax) -> tuple[Term, int]:
    term = checker.tentative(node, ANY)
    if term is None or term.sort is ANY:
        term = checker.again(node, REAL if term is None else POS)
    found = rank(term.sort)
    if found is None:
        raise _refusal(checker, operator, node, term.sort, "a number")
    return term, found


def _container(
    checker: Readings, operator: str, node: Syntax, hint: Sort, kinds: Sequence[str], needs: str
) -> tuple[Term, Container]:
    term = checker.again(node, hint)
    if not isinstance(term.sort, Container) or term.sort.kind not in kinds:
        raise _refusal(checker, operator, node, term.sort, needs)
    return term, term.sort


def _list(checker: Readings, operator: str, node: Syntax, element: Sort) -> tuple[Term, Container]:
    hint = _ANY_LIST if element is ANY else Container("List", element)
    return _container(checker, operator, node, hint, ("List",), "a list")


def _logical(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    return (checker.check(nodes[0], BOOL), checker.check(nodes[1], BOOL)), BOOL


def _not(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    term = checker.infer(nodes[0], hint if isinstance(hint, Container) else BOOL)
    if isinstance(term.sort, Container) and term.sort.kind in ("Set", "FSet"):
        return (term,), Container("Set", term.sort.element)
    if not fits(term.sort, BOOL):
        raise _refusal(checker, operator, nodes[0], term.sort, "Bool or a set")
    return (term,), BOOL


def _comparison(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    terms, sort = checker.alike(nodes, ANY, f"the two sides of `{operator}`")
    if (complete := closed(sort)) is not sort:
        terms = [checker.again(node, complete) for node in nodes]
    return terms, BOOL


def _if(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    condition = checker.check(nodes[0], BOOL, "the condition of `if`")
    branches, sort = checker.alike(nodes[1:], hint, "the branches of `if`")
    return (condition, *branches), sort


def _fixed(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    argument, result = FIXED[operator]
    return (checker.check(nodes[0], argument, f"the argument of `{operator}`"),), result


def _unary(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    term, found = _number(checker, operator, nodes[0])
    return (term,), _UNARY[operator][found]


def _arithmetic(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    """`+`, `-` and `*`, on numbers, sets or bags."""
    if len(nodes) == 1:
        return _unary(checker, operator, nodes, hint)
    role = f"the operands of `{operator}`"
    try:
        terms, sort = checker.alike(nodes, hint, role)
    except Mismatch:
        if not isinstance(hint, Container):
            raise
        # In `{1} * s`, only the finite result can be upcast.
        terms, sort = checker.alike(nodes, ANY, role)
    highest = rank(sort)
    if highest is not None:
        if operator == "-":
            return terms, NUMBERS[max(highest, _INT)]
        if operator == "+" and highest == _NAT and _POS in [rank(term.sort) for term in terms]:
            return terms, POS
        return terms, sort
    if not isinstance(sort, Container) or sort.kind not in _SETS_AND_BAGS:
        raise _refusal(checker, operator, nodes[0], sort, "numbers, sets or bags")
    for term in {"+": [], "-": terms[:1], "*": terms}[operator]:
        if isinstance(term.sort, Container) and term.sort.kind in _FINITE:
            return terms, Container(term.sort.kind, sort.element)
    return terms, sort


def _numeric(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    """`/`, `min` and `max`."""
    (left, first), (right, second) = [_number(checker, operator, node) for node in nodes]
    if operator == "/" or _REAL in (first, second):
        return (left, right), REAL
    return (left, right), NUMBERS[min(first, second) if operator == "max" else max(first, second)]


def _division(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    dividend = checker.check(nodes[0], INT, f"the dividend of `{operator}`")
    divisor = checker.check(nodes[1], POS, f"the divisor of `{operator}`")
    return (dividend, divisor), NAT if operator == "mod" or fits(dividend.sort, NAT) else INT


def _power(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    base, found = _number(checker, operator, nodes[0])
    exponent = checker.check(nodes[1], INT, "the exponent of `exp`")
    return (base, exponent), NUMBERS[found] if fits(exponent.sort, NAT) else REAL


def _enumeration(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    wanted = element_of(hint)
    listed = nodes[::2] if operator == "bag" else nodes
    common = wanted
    if checker.overloaded and any(shows_overload(checker, node) for node in listed):
        # A first pass finds the sort that chooses overloads; in a list, earlier elements do too.
        for node in listed:
            known = common if operator == "list" else wanted
            term = checker.fitting(node, None, known) or checker.again(node, ANY)
            common = join(common, term.sort) or common
    terms, element = checker.alike(listed, common, f"the elements of a {operator}")
    element = join(element, wanted) or element
    if operator == "bag":
        counts = [checker.check(node, NAT, "a count in a bag") for node in nodes[1::2]]
        pairs = zip(terms, counts, strict=True)
        return [term for pair in pairs for term in pair], Container("FBag", element)
    if (
        isinstance(hint, Container)
        and hint.kind == "List" == operator.title()
        and element is wanted
    ):
        return terms, hint
    return terms, Container("List" if operator == "list" else "FSet", element)


def _with_element(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    """`|>`, `<|`, `in` and `count`: an element and a container that could hold it."""
    single, many = reversed(nodes) if operator == "<|" else nodes
    grows = operator in ("|>", "<|")
    container = checker.tentative(many, hint if grows else ANY)
    if container is None or container.sort is ANY:
        element = checker.infer(single, ANY)
        container = checker.one_of(many, _shapes(operator, element.sort))
    sort = container.sort
    if not isinstance(sort, Container) or not any(fits(sort, s) for s in _shapes(operator, ANY)):
        needs = {"in": "a list, a set or a bag", "count": "a bag"}.get(operator, "a list")
        side = "before" if operator == "<|" else "after"
        raise _refusal(checker, operator, many, sort, f"{needs} {side} the element")
    element = checker.infer(single, sort.element)
    common = join(sort.element, element.sort) or sort.element
    if not grows:
        common = closed(common)
    if common is not sort.element:
        sort = Container(sort.kind, common)
        container = checker.settle(many, container, sort)
    element = checker.settle(single, element, common, f"the element for `{operator}`")
    terms = (container, element) if operator == "<|" else (element, container)
    return terms, sort if grows else BOOL if operator == "in" else NAT


def _shapes(operator: str, element: Sort) -> list[Sort]:
    if operator == "count":
        return [Container("Bag", element)]
    if operator == "in":
        return [Container("List", element), Container("Set", element), Container("Bag", element)]
    return [_ANY_LIST if element is ANY else Container("List", element)]


def _concatenation(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    terms, sort = checker.alike(nodes, _ANY_LIST if hint is ANY else hint, "the operands of `++`")
    if not fits(sort, _ANY_LIST):
        raise _refusal(checker, operator, nodes[0], sort, "lists")
    return terms, sort


def _size(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    needs = "a list, an FSet or an FBag"
    term = checker.tentative(nodes[0], ANY)
    if term is None or term.sort is ANY:
        finite = [_ANY_LIST, Container("FSet", ANY), Container("FBag", ANY)]
        term = checker.one_of(nodes[0], finite)
    if not isinstance(term.sort, Container) or term.sort.kind not in ("List", *_FINITE):
        raise _refusal(checker, operator, nodes[0], term.sort, needs)
    return (checker.settle(nodes[0], term, closed(term.sort)),), NAT


def _list_element(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    """`head`, `rhead` and `.`. A wanted number sort must not widen the list, and so the result."""
    term, sort = _list(checker, operator, nodes[0], hint if rank(hint) is None else ANY)
    if sort.element is ANY and hint is not ANY:
        term, sort = checker.again(nodes[0], Container("List", hint)), Container("List", hint)
    indices = [checker.check(node, NAT, "a list index") for node in nodes[1:]]
    return (term, *indices), sort.element


def _list_rest(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    term, sort = _list(checker, operator, nodes[0], element_of(hint))
    return (term,), sort


def _pick(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    unknown = checker.again(nodes[0], ANY).sort is ANY
    wanted = Container("FSet", hint) if unknown else ANY
    term, sort = _container(checker, operator, nodes[0], wanted, _FINITE, "an FSet or an FBag")
    if sort.element is ANY or rank(sort.element) is None:
        sort = Container(sort.kind, join(sort.element, hint) or sort.element)
    return (checker.settle(nodes[0], term, sort),), sort.element


def _conversion(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    from_set = operator == "Set2Bag"
    wanted = Container("Set" if from_set else "Bag", element_of(hint))
    kinds = (wanted.kind, f"F{wanted.kind}")
    term, sort = _container(checker, operator, nodes[0], wanted, kinds, f"a {wanted.kind.lower()}")
    return (term,), Container("Bag" if from_set else "Set", sort.element)


def _update(checker: Readings, operator: str, nodes: Sequence[Syntax], hint: Sort) -> Typed:
    function = checker.infer(nodes[0], hint if isinstance(hint, Arrow) else Arrow((ANY,), ANY))
    sort = function.sort
    if not isinstance(sort, Arrow) or len(sort.domain) != 1:
        raise _refusal(checker, "[ -> ]", nodes[0], sort, "a function of one argument")
    key = checker.infer(nodes[1], sort.domain[0])
    domain = (join(sort.domain[0], key.sort) or sort.domain[0],)
    value = checker.infer(nodes[2], sort.codomain)
    codomain = join(sort.codomain, value.sort) or sort.codomain
    wider = Arrow(domain, codomain)
    if wider != sort and (widened := checker.fitting(nodes[0], function, wider)):
        function, sort = widened, wider
    key = checker.settle(nodes[1], key, sort.domain[0], "the argument to update")
    return (function, key, checker.settle(nodes[2], value, sort.codomain, "the new value")), sort


# The operations that are written as calls, with their numbers of arguments.
FUNCTIONS = {
    **dict.fromkeys((*FIXED, "abs", "succ", "pred", "pick", "Set2Bag", "Bag2Set"), 1),
    **dict.fromkeys(("head", "rhead", "tail", "rtail"), 1),
    **dict.fromkeys(("min", "max", "exp", "count"), 2),
    "if": 3,
}

RULES: dict[str, _TypingRule] = {
    **dict.fromkeys(("&&", "||", "=>"), _logical),
    **dict.fromkeys(("==", "!=", "<", "<=", ">", ">="), _comparison),
    **dict.fromkeys(FIXED, _fixed),
    **dict.fromkeys(("abs", "succ", "pred"), _unary),
    **dict.fromkeys(("+", "-", "*"), _arithmetic),
    **dict.fromkeys(("/", "min", "max"), _numeric),
    **dict.fromkeys(("div", "mod"), _division),
    **dict.fromkeys(("list", "set", "bag"), _enumeration),
    **dict.fromkeys(("|>", "<|", "in", "count"), _with_element),
    **dict.fromkeys(("head", "rhead", "."), _list_element),
    **dict.fromkeys(("tail", "rtail"), _list_rest),
    **dict.fromkeys(("Set2Bag", "Bag2Set"), _conversion),
    "!": _not,
    "if": _if,
    "exp": _power,
    "++": _concatenation,
    "#": _size,
    "pick": _pick,
    "update": _update,
}

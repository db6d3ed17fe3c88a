"""The builtin operations on plain values, each defined once.

An operation is Python source with a hole per argument, which the compiler inlines, or a function.
To add one, give it a row in `_GENERAL`. If it may have no value, let it `fail()` there, and name it
in `PARTIAL`. The interpreter, the simplifier and guarded evaluation all use that row.
A number may be an `Opaque`, which fails properly in arithmetic and `math`, but has no methods.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import product
from typing import TYPE_CHECKING

from wms_symbolic.caches import Cache
from wms_symbolic.data.operations.closures import Closures, Site
from wms_symbolic.data.operations.equality import Comparison
from wms_symbolic.data.operations.term_evaluator import Operation, TermEvaluator
from wms_symbolic.data.values.building import constant_value, is_empty_list, sort_name
from wms_symbolic.data.values.representation import (
    Bag,
    Comprehension,
    Function,
    Opaque,
    Value,
    levelled,
    ordered,
    whole,
)
from wms_symbolic.data.values.sort_values import COMPLEMENT, MOST_VALUES, OPAQUE
from wms_symbolic.data.values.stuck import fail
from wms_symbolic.errors import EvaluationError, Position
from wms_symbolic.language.trees.terms import Binder, Builtin, Sort
from wms_symbolic.language.trees.upcasts import domain_of, element_of

if TYPE_CHECKING:
    from wms_symbolic.data.operations.containers import Containers

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
WIDENINGS = ("Pos2Nat", "Pos2Int", "Pos2Real", "Nat2Int", "Nat2Real", "Int2Real")
NARROWINGS = ("Nat2Pos", "Int2Pos", "Int2Nat", "Real2Pos", "Real2Nat", "Real2Int")

# The operations that some values make stuck.
PARTIAL = frozenset(NARROWINGS).union(
    (".", "head", "tail", "rhead", "rtail", "pick", "/", "exp"),
    ("@field", "@argument", "@stuck", "@elements", "@subsets", "@search", "@candidates"),
    ("@absent",),
)

# A power may have this many bits: computing it cannot be interrupted.
_MOST_BITS = 1 << 24


def _divide(dividend: Value, divisor: Value) -> Value:
    from fractions import Fraction

    below = dividend.denominator * divisor.numerator
    return whole(Fraction(dividend.numerator * divisor.denominator, below or fail()))


def _power(at: Position, base: Value, exponent: int) -> Value:
    bits = max(abs(base.numerator), base.denominator).bit_length() - 1
    if bits * abs(exponent) > _MOST_BITS:
        raise EvaluationError(f"this power has more than {_MOST_BITS:,} bits", at)
    return whole(base**exponent) if exponent >= 0 else _divide(1, base**-exponent)


def _at_least(least: float, number: Value) -> Value:
    return number if type(number) is int and number >= least else fail()


def refuse_many(at: Position, count: int) -> None:
    if count > MOST_VALUES:
        raise EvaluationError(f"this ranges over more than {MOST_VALUES:,} values", at)


def _range(at: Position, start: int, stop: int) -> Value:
    refuse_many(at, stop - start)
    return tuple(range(start, stop))


def _lists(at: Position, elements: Value, start: int, stop: int) -> Value:
    found: list[Value] = []
    for length in range(start, stop):
        refuse_many(at, len(found) + max(length * length, len(elements) ** length))
        found += product(elements, repeat=length)
    return tuple(found)


def _subsets(at: Position, *bounds: Value) -> Value:
    from wms_symbolic.data.values.subsets import Subsets

    subsets = Subsets(*bounds)
    refuse_many(at, len(subsets))
    return subsets


def _elements(container: Value) -> Value:
    if type(container) is tuple:
        return tuple(dict.fromkeys(container))
    return fail() if type(container) is Comprehension else tuple(ordered(container))


def _flat_elements(container: Value) -> Value:
    """As `_elements`, where Python's order is that of `ordered`."""
    return tuple(sorted(container)) if type(container) is frozenset else _elements(container)


def _ranked(index: int, width: int, *flat: Value) -> Value:
    """An element of `flat`, once its rows of this width are in rising order."""
    rows = ordered([flat[start : start + width] for start in range(0, len(flat), width)])
    return rows[index // width][index % width]


def _origin(value: Value) -> Value:
    """The uninterpreted term that the value is, or that names the function; otherwise None."""
    if type(value) is Function:
        return None if value.table else value.code.made
    return value if type(value) is Opaque else None


def _bag(flat: Value) -> Value:
    return Bag(zip(flat[::2], flat[1::2], strict=True))


# What the source below may mention.
RUNTIME: dict[str, Value] = {
    "fail": fail,
    "whole": whole,
    "ceil": math.ceil,
    "floor": math.floor,
    "isqrt": math.isqrt,
    "Comprehension": Comprehension,
}

# By operator and number of arguments. A hole occurs once, and takes an atom or a bracketed term.
_GENERAL: dict[tuple[str, int], str | Operation] = {
    ("!", 1): "(not {})",
    ("&&", 2): "({} and {})",
    ("||", 2): "({} or {})",
    ("=>", 2): "(not {} or {})",
    ("if", 3): "({1} if {0} else {2})",
    **{(operator, 2): f"({{}} {operator} {{}})" for operator in (*COMPARISONS, "+", "-", "*")},
    ("-", 1): "(-{})",
    ("/", 2): _divide,
    ("div", 2): "({} // {})",
    ("mod", 2): "({} % {})",
    ("min", 2): "min({}, {})",
    ("max", 2): "max({}, {})",
    ("abs", 1): "abs({})",
    ("succ", 1): "({} + 1)",
    ("pred", 1): "({} - 1)",
    ("sqrt", 1): "isqrt({})",
    ("floor", 1): "floor({})",
    ("ceil", 1): "ceil({})",
    ("round", 1): "((2 * {} + 1) // 2)",
    **{(operator, 1): "{}" for operator in WIDENINGS},
    **{(f"{wide}2Pos", 1): partial(_at_least, 1) for wide in ("Nat", "Int", "Real")},
    **{(f"{wide}2Nat", 1): partial(_at_least, 0) for wide in ("Int", "Real")},
    ("Real2Int", 1): partial(_at_least, -math.inf),
    ("|>", 2): "(({},) + {})",
    ("<|", 2): "({} + ({},))",
    ("++", 2): "({} + {})",
    (".", 2): "{}[{}]",
    ("#", 1): "len({})",
    ("in", 2): "({} in {})",
    ("head", 1): "{}[0]",
    ("tail", 1): "({} or fail())[1:]",
    ("rhead", 1): "{}[-1]",
    ("rtail", 1): "({} or fail())[:-1]",
    ("count", 2): "{1}.count({0})",
    ("update", 3): "{}.updated({}, {})",
    ("@holds", 1): "{}",
    ("@evaluated", 1): "({} is not None)",
    ("@same", 2): "({} == {})",
    ("@whole", 1): "({}.denominator == 1)",
    ("@finite", 1): "(type({}) is not Comprehension)",
    ("@levelled", 1): levelled,
    ("@elements", 1): _elements,
    ("@named", 2): lambda value, symbol: (m := _origin(value)) is not None and m.symbol == symbol,
    ("@argument", 2): lambda value, position: (_origin(value) or fail()).arguments[position],
}

# What the interpreter uses where the source above leaves a test to Python.
_TESTED: dict[str, Operation] = {
    ".": lambda items, index: items[index] if 0 <= index < len(items) else fail(),
    "head": lambda items: (items or fail())[0],
    "rhead": lambda items: (items or fail())[-1],
    "div": lambda dividend, divisor: dividend // (divisor or fail()),
    "mod": lambda dividend, divisor: dividend % (divisor or fail()),
    "@field": lambda value, index, field: value[field + 1] if value[0] == index else fail(),
}

# Those that can cite their position in an error.
_LIMITED: dict[str, Operation] = {
    "exp": _power,
    "@range": _range,
    "@lists": _lists,
    "@subsets": _subsets,
}

_ON_FINITE_SETS = {"+": "({} | {})", "*": "({} & {})", "-": "({} - {})", "#": "len({})"}

# Those that take any number of arguments.
_VARIADIC: dict[str, Operation] = {
    "list": lambda *elements: elements,
    "set": lambda *elements: frozenset(elements),
    "bag": lambda *flat: _bag(flat),
    "@ranked": _ranked,
    "@absent": lambda *_: fail(),
    **dict.fromkeys(
        ("@stuck", "@opaque", "@search", "@bounded", "@candidates"),
        lambda action, *rest: action.perform(*rest),
    ),
}

# Those that make elements, for arguments that may hold a complement.
_LEVELLING: dict[str, Operation] = {
    "set": lambda *elements: frozenset(levelled(elements)),
    "bag": lambda *flat: _bag(levelled(flat)),
}

# Those whose meaning depends on the sorts of their arguments.
_OVERLOADED = frozenset([*COMPARISONS, "+", "-", "*", "!", "#", "in", "count"])


class Operations:
    def __init__(self, evaluator: TermEvaluator) -> None:
        self.evaluator = evaluator
        self.comparison = Comparison(evaluator)
        self.closures = Closures(evaluator)
        self._sorts = evaluator.sorts
        self._functions: dict[str, Operation] = {}
        self._sites: Cache[int, Site] = Cache()

    @cached_property
    def _containers(self) -> Containers:
        from wms_symbolic.data.operations.containers import Containers

        return Containers(self.evaluator, self.comparison)

    def site(self, term: Binder) -> Site:
        """What makes the values of a lambda or a comprehension."""
        # A site keeps its term alive, so no other term can have the same id.
        maker = self.closures if term.kind == "lambda" else self._containers
        return self._sites.get(id(term)) or self._sites.keep(id(term), maker.site(term))

    def function(self, term: Builtin) -> Operation:
        """The operation of `term`, which takes the values of all its arguments."""
        if term.operator in _VARIADIC and not self._needs_levelling(term):
            return _VARIADIC[term.operator]
        if term.operator in _TESTED:
            return _TESTED[term.operator]
        definition = self.definition(term)
        if not isinstance(definition, str):
            return definition
        function = self._functions.get(definition)
        if function is None:
            names = [f"a{n}" for n in range(len(term.arguments))]
            source = f"lambda {', '.join(names)}: {definition.format(*names)}"
            function = self._functions[definition] = eval(source, dict(RUNTIME))
        return function

    def definition(self, term: Builtin) -> str | Operation:
        operator, arguments = term.operator, term.arguments
        if operator in _OVERLOADED and (special := self._overload(term)):
            return special
        if self._needs_levelling(term):
            return _LEVELLING[operator]
        if operator == "update" and self._sorts.doubts(domain_of(term.sort)[0]):
            return self.comparison.update(domain_of(term.sort)[0])
        if operator == "@elements" and self._sorts.is_flat(element_of(term.sort)):
            return _flat_elements
        general = _GENERAL.get((operator, len(arguments)))
        if general:
            return general
        holes = "{}, " * len(arguments)
        match operator:
            case "@is":
                return self._recogniser(arguments[0].sort)
            case "@field":
                return f"{{0}}[{constant_value(arguments[2]) + 1}]"  # type: ignore[operator]
            case "@make":
                return "{}" if self._sorts.is_enumeration(term.sort) else f"({holes})"
            case "list":
                return f"({holes})"
            case "set":
                return f"frozenset(({holes}))"
            case "pick":
                return partial(self._pick, term.sort)
            case "Set2Bag" | "Bag2Set":
                return partial(self._containers.convert, term.sort)
            case "@values":
                return partial(self._values, term)
        return _VARIADIC.get(operator) or partial(_LIMITED[operator], term.at)

    def _needs_levelling(self, term: Builtin) -> bool:
        return term.operator in _LEVELLING and COMPLEMENT in self._sorts.doubts(
            element_of(term.sort)
        )

    def _pick(self, sort: Sort, container: Value) -> Value:
        elements = _elements(container) or fail()
        if OPAQUE in self._sorts.arisen:
            self.comparison.check_distinct(elements, sort)
        return elements[0]

    def _overload(self, term: Builtin) -> str | Operation | None:
        operator, arguments = term.operator, term.arguments
        first, last = arguments[0].sort, arguments[-1].sort
        kind = sort_name(last)
        if operator in COMPARISONS:
            sort = first if self._sorts.doubts(first) else last
            if self._sorts.doubts(sort) and not any(map(is_empty_list, arguments)):
                return self.comparison.operation(operator, sort)
        elif operator in ("in", "count"):
            if self._sorts.doubts(element_of(last)):
                return self.comparison.lookup(operator, last)
        elif kind in ("Set", "FSet", "Bag", "FBag"):
            is_plain = sort_name(first) == kind == "FSet" and not self._sorts.doubts(last)
            if is_plain and operator in _ON_FINITE_SETS:
                return _ON_FINITE_SETS[operator]
            return self._containers.operation(operator, first, last)
        elif operator != "#" and len(arguments) == 2 and sort_name(term.sort) == "Real":
            return f"whole({_GENERAL[operator, 2]})"
        return None

    def _recogniser(self, sort: Sort) -> str | Operation:
        if not self._sorts.is_enumeration(sort):
            return "({}[0] == {})"
        if self._sorts.equations.may_be_opaque(sort):
            return lambda value, index: value == index if type(value) is int else fail()
        return "({} == {})"

    def _values(self, term: Builtin) -> Sequence[Value]:
        sort = element_of(term.sort)
        refuse_many(term.at, self._sorts.size(sort) or 0)
        return self._sorts.values(sort)

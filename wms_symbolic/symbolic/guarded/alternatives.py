"""Values that depend on the state: alternatives, each under a BDD condition.

Structured values are merged part by part, as in Rosette (Torlak and Bodik, PLDI 2014), so a list
of n cells is n small choices and not their product. The conditions of a value exclude each other,
but need not cover all states: where none holds, the value is not known. That stands for a term
without a value as well as for work left undone, so dropping an alternative is always sound.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeAlias, TypeVar

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.graphs import unions
from wms_symbolic.language.trees.terms import Sort
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, union
from wms_symbolic.symbolic.encoding.shapes import SIGN, UNSET, Key, Parts, Shape, Shapes
from wms_symbolic.symbolic.guarded.circuits import Circuits, Vector
from wms_symbolic.system.meter import Meter

_Result = TypeVar("_Result")

Guarded: TypeAlias = Any
"""A plain value, a Choice, a Shaped or a Binary."""
Operation: TypeAlias = Callable[[Sequence[Guarded]], Guarded]


class Choice:
    """One of some plain values. Given a function, it calls that whenever it lacks its cases."""

    __slots__ = ("_fetch", "cases")

    def __init__(self, cases: dict[Value, Bdd] | Callable[[], dict[Value, Bdd]]) -> None:
        if callable(cases):
            self._fetch = cases
        else:
            self.cases = cases

    def __getattr__(self, name: str) -> dict[Value, Bdd]:
        if name != "cases":
            raise AttributeError(name)
        self.cases = self._fetch()
        return self.cases


class Shaped:
    """One of some heads, each with guarded parts."""

    __slots__ = ("cases", "shape")

    def __init__(self, shape: Shape, cases: dict[Value, tuple[Bdd, Parts]]) -> None:
        self.shape = shape
        self.cases = cases


class Binary:
    """A whole number by its bits, in the states where it is `known`."""

    __slots__ = ("bits", "known")

    def __init__(self, bits: Vector, known: Bdd) -> None:
        self.bits = bits
        self.known = known


GUARDED = frozenset((Choice, Shaped, Binary))
UNKNOWN = Choice({})


def all_plain(values: Iterable[Guarded]) -> bool:
    return GUARDED.isdisjoint(map(type, values))


class Algebra:
    """Operations on guarded values. Their results are right only in the states of `path`."""

    def __init__(
        self, engine: Engine, shapes: Shapes, meter: Meter, check: Callable[[], None]
    ) -> None:
        """`check` is called in long loops, and may raise an exception to end them."""
        self.true, self.false = engine.true, engine.false
        self.shapes = shapes
        self.meter = meter
        self._price = meter.tuning.guard_price
        self._size = engine.size
        self._check = check
        self.meets: Callable[[Bdd, Bdd], bool] = lambda one, other: one & other != self.false
        self.root = self.path = self.reached = engine.true
        """All states of an evaluation, those of its current branch, and those that are reached."""
        self.wanted = engine.true
        """The reached states for which the values of a Binary are listed."""
        self.circuits = Circuits(engine, self.tick)
        self._cared = engine.true, engine.true, engine.true
        self.prunings = 0
        """Grows whenever a result comes to depend on how `path` is narrower than `root`."""

    def tick(self, growing: Bdd | None = None) -> None:
        """Count a step of a loop, with the diagram that it builds up, if that may double."""
        self.meter.work += self._price + (0 if growing is None else self._size(growing) // 2)
        self._check()

    def possible(self, condition: Bdd) -> bool:
        both = condition & self.path
        self.meter.work += self._price
        if not self.meter.work % 61:  # too frequent for `sample`, so one in 61 stands for all
            self.meter.work += 8 * self._size(both)
        if both != self.false:
            return True
        if self.path is not self.root and condition & self.root != self.false:
            self.prunings += 1
        return False

    def within(self, condition: Bdd, work: Callable[[Any], _Result], argument: object) -> _Result:
        """`work(argument)`, with the path narrowed to the condition."""
        path = self.path
        self.path = path & condition
        result = work(argument)
        self.path = path
        return result

    def is_reached(self, condition: Bdd) -> bool:
        """Whether some reached state of the path meets the condition."""
        if self._cared[:2] != (self.path, self.reached):
            self._cared = self.path, self.reached, self.path & self.reached
        return self.meets(self._cared[2], condition)

    def truth(self, value: Guarded) -> tuple[Bdd, Bdd]:
        """Where a Boolean is true, and where it is false."""
        if type(value) is Choice:
            return value.cases.get(True, self.false), value.cases.get(False, self.false)
        return (self.true, self.false) if value else (self.false, self.true)

    def known(self, value: Guarded) -> Bdd:
        """Where the value, or at least its head, is known."""
        if type(value) is Shaped:
            return self.any(guard for guard, _ in value.cases.values())
        return value.known if type(value) is Binary else self.any(self.cases(value).values())

    def boolean(self, true: Bdd, false: Bdd) -> Guarded:
        if not self.possible(~true):
            return True
        return Choice({True: true, False: false}) if self.possible(~false) else False

    def choice(self, cases: dict[Value, Bdd]) -> Guarded:
        if len(cases) == 1:
            [(value, condition)] = cases.items()
            if not self.possible(~condition):
                return value
        return Choice(cases)

    def cases(self, value: Guarded) -> dict[Value, Bdd]:
        """The plain values. Of a Shaped or a Binary, only those in reached states."""
        if type(value) is Choice:
            self.meter.work += self._price * len(value.cases)
            return value.cases
        if type(value) is Binary:
            return self._listed(value)
        if type(value) is not Shaped:
            return {value: self.true}
        self.prunings += 1
        return unions(
            (value.shape.assemble(head, dict(zip(parts, values, strict=True))), condition)
            for head, (guard, parts) in value.cases.items()
            for values, condition in self._product(list(parts.values()), guard, self.is_reached)
        )

    def heads(self, value: Guarded, shape: Shape) -> list[tuple[Bdd, Value, Parts]]:
        """The value taken apart; a head may occur more than once."""
        if type(value) is Shaped:
            return [(guard, head, parts) for head, (guard, parts) in value.cases.items()]
        if type(value) is Binary:
            *bits, sign = value.bits
            digits = {SIGN: sign, **{k: ~bit.equiv(sign) for k, bit in enumerate(bits)}}
            parts = {k: Choice({True: d, False: ~d}) for k, d in digits.items() if d != self.false}
            return [(value.known, 0, parts)]
        return [(guard, *shape.take_apart(plain)) for plain, guard in self.cases(value).items()]

    def binary(self, value: Guarded) -> Binary | None:
        """None unless all its values are whole numbers."""
        if type(value) is Binary:
            return value
        bits, known = self.circuits.constant(0), self.false
        for plain, where in self.cases(value).items():
            if type(plain) is not int:
                return None
            constant = self.circuits.constant(plain)
            bits = constant if known == self.false else self.circuits.select(where, constant, bits)
            known |= where
        return Binary(bits, known)

    def shaped(self, shape: Shape, head: Value, parts: Parts) -> Guarded:
        if all_plain(parts.values()):
            return shape.assemble(head, parts)
        return Shaped(shape, {head: (self.true, parts)})

    def part(self, shape: Shape, parts: Parts, key: Key) -> Guarded:
        if key in parts:
            return parts[key]
        default = shape.default(key)
        return UNKNOWN if default is UNSET else default

    def apply(self, operation: Callable[..., Value], arguments: Sequence[Guarded]) -> Guarded:
        """A plain operation on every combination of the arguments' values."""
        found: dict[Value, Bdd] = {}
        for values, condition in self._product(arguments, self.true, self.possible):
            try:
                value = operation(*values)
            except EvaluationError:
                self._check()
                continue
            found[value] = found[value] | condition if value in found else condition
        return self.choice(found)

    def merge(self, sort: Sort, alternatives: Sequence[tuple[Bdd, Guarded]]) -> Guarded:
        """The value that is each alternative under its condition."""
        if not alternatives:
            return UNKNOWN
        first = alternatives[0][1]
        if all(value is first for _, value in alternatives):
            anywhere = self.any(condition for condition, _ in alternatives)
            if not self.possible(~anywhere):
                return first
            alternatives = [(anywhere, first)]
        for _, value in alternatives:
            if type(value) is Shaped:
                return self.by_head(value.shape, alternatives)
            if type(value) is Binary and (number := self._selected(alternatives)):
                return number
        cases = ((v, g & c) for c, value in alternatives for v, g in self.cases(value).items())
        return self.choice(unions(case for case in cases if case[1] != self.false))

    def any(self, conditions: Iterable[Bdd]) -> Bdd:
        return union(self.false, conditions)

    def by_head(self, shape: Shape, alternatives: Sequence[tuple[Bdd, Guarded]]) -> Shaped:
        self.tick()
        by_head: dict[Value, list[tuple[Bdd, Parts]]] = {}
        for condition, value in alternatives:
            for guard, head, parts in self.heads(value, shape):
                guard &= condition
                if guard != self.false:
                    by_head.setdefault(head, []).append((guard, parts))
        cases: dict[Value, tuple[Bdd, Parts]] = {}
        for head, options in by_head.items():
            if len(options) == 1:
                cases[head] = options[0]
                continue
            merged = {}
            for key in dict.fromkeys(key for _, parts in options for key in parts):
                values = [(guard, self.part(shape, parts, key)) for guard, parts in options]
                same = all(value is values[0][1] for _, value in values)
                merged[key] = values[0][1] if same else self.merge(shape.part_sort(key), values)
            cases[head] = self.any(guard for guard, _ in options), merged
        return Shaped(shape, cases)

    def _selected(self, alternatives: Sequence[tuple[Bdd, Guarded]]) -> Binary | None:
        bits, known = self.circuits.constant(0), self.false
        for condition, value in alternatives:
            if (number := self.binary(value)) is None:
                return None
            is_first = known == self.false
            bits = number.bits if is_first else self.circuits.select(condition, number.bits, bits)
            known |= condition & number.known
            self.tick(bits[0])
        return Binary(bits, known)

    def _listed(self, number: Binary) -> dict[Value, Bdd]:
        """Splits the wanted states by one bit after the other, from the sign down."""
        self.prunings += 1
        rows = [(0, number.known, number.known & self.path & self.wanted)]
        for index, bit in enumerate(reversed(number.bits)):
            sides, longer = ((0, ~bit), (1 if index else -1, bit)), []
            for value, condition, states in rows:
                self.tick()
                for digit, side in sides:
                    if (some := states & side) != self.false:
                        longer.append((2 * value + digit, condition & side, some))
            rows = longer
        return {value: condition for value, condition, _ in rows}

    def _product(
        self, values: Sequence[Guarded], guard: Bdd, matters: Callable[[Bdd], bool]
    ) -> list[tuple[tuple[Value, ...], Bdd]]:
        rows: list[tuple[tuple[Value, ...], Bdd]] = [((), guard)]
        for value in values:
            if type(value) not in GUARDED:
                rows = [((*row, value), condition) for row, condition in rows]
                continue
            cases = self.cases(value).items()
            longer = []
            for row, condition in rows:
                self.tick()
                for plain, where in cases:
                    both = condition & where
                    if matters(both):
                        longer.append(((*row, plain), both))
            rows = longer
        return rows

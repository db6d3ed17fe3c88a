"""How a structured value comes apart into a head and parts, each under a key.

A list has its length and its elements, a struct its constructor and its fields, a function, a
finite set or a bag its base and the entries that differ from that, and a number its binary digits.
A stuck term that is merely carried along is all head.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.representation import Bag, Opaque, Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import BOOL, NAT, Arrow, Container, Named, Sort

Key: TypeAlias = Any
KeyPath: TypeAlias = tuple[Key, ...]
Parts: TypeAlias = Mapping[Key, Value]
Site: TypeAlias = tuple[Sort | str, Key]
"""Where in a structured value a part lies: in one field of a struct, or anywhere in a table."""

UNSET = object()
"""The entry of a function where its base has no value."""


SIGN = -1
"""The key of a number's sign. That of a digit is its exponent."""


def is_whole_number(sort: Sort) -> bool:
    return type(sort) is Named and sort.name in ("Pos", "Nat", "Int")


def site_of(sort: Sort, key: Key) -> Site:
    """All parts of lists have one site, and so have those of bags, whatever upcasts there are."""
    if isinstance(sort, Container):
        return sort.kind.removeprefix("F"), None
    return sort, key if isinstance(sort, Named) else None


class Shape(ABC):
    kind: Literal["number", "list", "struct", "function", "set", "bag"]
    is_array = False
    """Its parts are alike, and each has a value of its own: a list, say, but no set."""

    @abstractmethod
    def take_apart(self, value: Value) -> tuple[Value, Parts]: ...

    @abstractmethod
    def assemble(self, head: Value, parts: Parts) -> Value: ...

    @abstractmethod
    def keys(self, head: Value, known: Iterable[Key]) -> Iterable[Key]:
        """The keys that go with a head, given all that were ever met."""

    @abstractmethod
    def part_sort(self, key: Key) -> Sort: ...

    @abstractmethod
    def part_name(self, key: Key) -> str: ...

    @property
    def is_exact(self) -> bool:
        """Whether keys that look different are sure to be different."""
        return True

    def default(self, key: Key) -> Value | None:
        """The part of a value that leaves this key out, if any value may."""
        return None

    def rank(self, key: Key) -> tuple[int, ...]:
        """Parts lie in the variable order by rank."""
        return tuple(_numbers(key))


class NumberShape(Shape):
    """The head of every whole number is 0. A negative n has the digits of -n - 1, so that a digit
    which is left out is 0 for either sign.
    """

    kind = "number"

    def take_apart(self, value: Value) -> tuple[Value, Parts]:
        if type(value) is not int:
            return value, {}
        digits = max(value, ~value)
        parts = {k: True for k in range(digits.bit_length()) if digits >> k & 1}
        return 0, {SIGN: True, **parts} if value < 0 else parts

    def assemble(self, head: Value, parts: Parts) -> Value:
        if type(head) is not int:
            return head
        digits = sum([1 << key for key, is_set in parts.items() if is_set and key != SIGN])
        return ~digits if parts.get(SIGN) else digits

    def keys(self, head: Value, known: Iterable[Key]) -> Iterable[Key]:
        return known if type(head) is int else ()

    def part_sort(self, key: Key) -> Sort:
        return BOOL

    def part_name(self, key: Key) -> str:
        return ".sign" if key == SIGN else f".digit{key}"

    def default(self, key: Key) -> Value | None:
        return False

    def rank(self, key: Key) -> tuple[int, ...]:
        return key != SIGN, -key


NUMBER = NumberShape()


class ListShape(Shape):
    kind = "list"
    is_array = True

    def __init__(self, element: Sort) -> None:
        self.element = element

    def take_apart(self, value: Value) -> tuple[Value, Parts]:
        return (value, {}) if type(value) is Opaque else (len(value), dict(enumerate(value)))

    def assemble(self, head: Value, parts: Parts) -> Value:
        return head if type(head) is Opaque else tuple(parts.values())

    def keys(self, head: Value, known: Iterable[Key]) -> Iterable[Key]:
        return () if type(head) is Opaque else range(head)

    def part_sort(self, key: Key) -> Sort:
        return self.element

    def part_name(self, key: Key) -> str:
        return f"[{key}]"

    def rank(self, key: Key) -> tuple[int, ...]:
        """The last elements are mostly absent, which costs least right under the length."""
        return (-key,)


class StructShape(Shape):
    """Keys are (constructor, field)."""

    kind = "struct"

    def __init__(self, fields: list[tuple[Sort, ...]], names: list[list[str]]) -> None:
        self._fields = fields
        self._names = names
        self.is_array = all(len(set(sorts)) == 1 and len(sorts) >= 3 for sorts in fields)

    def common_fields(self) -> Iterator[tuple[int, Sort]]:
        """The positions at which all constructors that have a field have one of the same sort."""
        for position in range(max(map(len, self._fields))):
            sorts = {fields[position] for fields in self._fields if position < len(fields)}
            if len(sorts) == 1:
                yield position, sorts.pop()

    def take_apart(self, value: Value) -> tuple[Value, Parts]:
        if type(value) is Opaque:
            return value, {}
        return value[0], {(value[0], n): field for n, field in enumerate(value[1:])}

    def assemble(self, head: Value, parts: Parts) -> Value:
        return head if type(head) is Opaque else (head, *parts.values())

    def keys(self, head: Value, known: Iterable[Key]) -> Iterable[Key]:
        return [] if type(head) is Opaque else [(head, n) for n in range(len(self._fields[head]))]

    def part_sort(self, key: Key) -> Sort:
        sort: Sort = self._fields[key[0]][key[1]]
        return sort

    def part_name(self, key: Key) -> str:
        return f".{self._names[key[0]][key[1]]}"


class TableShape(Shape):
    """Keys are (head, argument), and parts that equal their default may be left out."""

    def __init__(self, evaluator: Evaluator, domain: tuple[Sort, ...], codomain: Sort) -> None:
        self._evaluator = evaluator
        self.domain = domain
        self.codomain = codomain

    @property
    def is_exact(self) -> bool:
        return all(map(self._evaluator.comparison.is_exact, self.domain))

    def keys(self, head: Value, known: Iterable[Key]) -> Iterable[Key]:
        return [key for key in known if key[0] == head]

    def part_sort(self, key: Key) -> Sort:
        return self.codomain

    def part_name(self, key: Key) -> str:
        return f"({', '.join(map(self._evaluator.text, self._arguments(key), self.domain))})"

    def _arguments(self, key: Key) -> tuple[Value, ...]:
        return key[1:] if len(self.domain) == 1 else key[1]  # type: ignore[no-any-return]


class FunctionShape(TableShape):
    kind = "function"
    is_array = True

    def take_apart(self, value: Value) -> tuple[Value, Parts]:
        if type(value) is Opaque:
            return value, {}
        base = value.base
        return base, {(base, argument): entry for argument, entry in value.table.items()}

    def assemble(self, head: Value, parts: Parts) -> Value:
        for (_, argument), entry in parts.items():
            if entry is not UNSET:
                head = head.updated(argument, entry)
        return head

    def default(self, key: Key) -> Value | None:
        try:
            return key[0](*self._arguments(key))
        except EvaluationError:
            return UNSET


class MemberShape(TableShape):
    """The head of every finite set or bag is the `empty` one. An infinite one is all head."""

    empty: Value


class SetShape(MemberShape):
    kind = "set"
    empty: Value = frozenset()

    def take_apart(self, value: Value) -> tuple[Value, Parts]:
        if type(value) is not frozenset:
            return value, {}
        return self.empty, {(self.empty, element): True for element in value}

    def assemble(self, head: Value, parts: Parts) -> Value:
        return frozenset(key[1] for key, member in parts.items() if member) if parts else head

    def default(self, key: Key) -> Value | None:
        return False


class BagShape(MemberShape):
    kind = "bag"
    empty = Bag()

    def take_apart(self, value: Value) -> tuple[Value, Parts]:
        if type(value) is not Bag or value.level:
            return value, {}
        return self.empty, {(self.empty, element): n for element, n in value.counts.items()}

    def assemble(self, head: Value, parts: Parts) -> Value:
        return Bag([(key[1], count) for key, count in parts.items()]) if parts else head

    def default(self, key: Key) -> Value | None:
        return 0


class Shapes:
    """The shape of each sort that has one. Recursive structs and `cons` sorts stay whole.

    Numbers have none here, since only some cells hold them in binary.
    """

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        self._shapes: dict[Sort, Shape | None] = {}

    def of(self, sort: Sort) -> Shape | None:
        if sort not in self._shapes:
            self._shapes[sort] = self._derive(sort)
        return self._shapes[sort]

    def is_enumeration(self, sort: Sort) -> bool:
        if sort == BOOL:
            return True
        return self._is_struct(sort) and not any(self._fields(sort))

    def cells(
        self, value: Value, sort: Sort, path: KeyPath = ()
    ) -> Iterator[tuple[KeyPath, Value]]:
        """Each cell that the value would use, by the keys that lead to it, with what it holds."""
        shape = self.of(sort)
        if shape is None:
            yield path, value
            return
        head, parts = shape.take_apart(value)
        yield path, head
        for key, part in parts.items():
            yield from self.cells(part, shape.part_sort(key), (*path, key))

    def has_entries(self, value: Value, sort: Sort) -> bool:
        """Whether some function or set within the value differs from its base."""
        shape = self.of(sort)
        if shape is None or value is UNSET:
            return False
        return any(
            isinstance(shape, TableShape) or self.has_entries(part, shape.part_sort(key))
            for key, part in shape.take_apart(value)[1].items()
        )

    def _derive(self, sort: Sort) -> Shape | None:
        match sort:
            case Container("List", element):
                return ListShape(element)
            case Container("Set" | "FSet", element):
                return SetShape(self.evaluator, (element,), BOOL)
            case Container("Bag" | "FBag", element):
                return BagShape(self.evaluator, (element,), NAT)
            case Arrow(domain, codomain):
                return FunctionShape(self.evaluator, domain, codomain)
            case Named(name) if self._is_struct(sort) and any(self._fields(sort)):
                if sort in self._below(sort):
                    return None
                names = [
                    [p.name if p else f"{c.symbol.name}{n}" for n, p in enumerate(c.projections)]
                    for c in self.evaluator.data.constructors[name]
                ]
                return StructShape(self._fields(sort), names)
        return None

    def _is_struct(self, sort: Sort) -> bool:
        """A struct whose values are all made by its constructors, and nothing else."""
        equations = self.evaluator.equations
        if not isinstance(sort, Named) or sort.name not in self.evaluator.data.structs:
            return False
        return not equations.may_be_opaque(sort) and not equations.rewrites_constructors(sort)

    def _fields(self, sort: Sort) -> list[tuple[Sort, ...]]:
        """The sorts of what a value holds, per constructor."""
        match sort:
            case Container(_, element):
                return [(element,)]
            case Arrow(_, codomain):
                return [(codomain,)]
        sorts = [c.symbol.sort for c in self.evaluator.data.constructors.get(sort.name, ())]
        return [made.domain if isinstance(made, Arrow) else () for made in sorts]

    def _below(self, sort: Sort) -> set[Sort]:
        below: set[Sort] = set()
        pending = [sort]
        while pending:
            new = {field for fields in self._fields(pending.pop()) for field in fields} - below
            below |= new
            pending += new
        return below


def _numbers(value: Value) -> Iterator[int]:
    if isinstance(value, int):
        yield value
    elif isinstance(value, tuple):
        for part in value:
            yield from _numbers(part)

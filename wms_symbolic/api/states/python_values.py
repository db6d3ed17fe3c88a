"""A model's values as ordinary Python objects. All are immutable and hashable."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values import representation as values
from wms_symbolic.data.values.building import constant_value, is_number
from wms_symbolic.data.values.sort_values import SMALL_DOMAIN
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import BOOL, Arrow, Container, Sort

PythonValue: TypeAlias = Any


class Struct:
    """A constructor with arguments: `job.status`, `job["status"]` and `job[0]` are one field."""

    __slots__ = ("_hash", "_names", "_parts")
    __match_args__ = ("constructor", "fields")

    def __init__(
        self, constructor: str, fields: Iterable[PythonValue], names: Sequence[str | None] = ()
    ) -> None:
        self._parts = constructor, tuple(fields)
        self._names = tuple(names) or (None,) * len(self.fields)
        self._hash = hash(self._parts)

    @property
    def constructor(self) -> str:
        return self._parts[0]

    @property
    def fields(self) -> tuple[PythonValue, ...]:
        return self._parts[1]

    def __getitem__(self, key: int | str) -> PythonValue:
        if isinstance(key, str) and key not in self._names:
            raise KeyError(key)
        return self.fields[self._names.index(key) if isinstance(key, str) else key]

    def __getattr__(self, name: str) -> PythonValue:
        if name not in self._names:
            raise AttributeError(f"`{self.constructor}` has no field `{name}`")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *filter(None, self._names)]

    def __iter__(self) -> Iterator[PythonValue]:
        return iter(self.fields)

    def __eq__(self, other: object) -> bool:
        return self._parts == other._parts if isinstance(other, Struct) else NotImplemented

    def __hash__(self) -> int:
        return self._hash

    def __reduce__(self) -> tuple[object, ...]:
        return Struct, (*self._parts, self._names)

    def __repr__(self) -> str:
        # Without recursion, since a recursive struct may be thousands deep.
        pieces: list[str] = []
        pending: list[str | Struct] = [self]
        while pending:
            item = pending.pop()
            if isinstance(item, str):
                pieces.append(item)
                continue
            parts: list[str | Struct] = []
            for name, field in zip(item._names, item.fields, strict=True):
                shown = field if isinstance(field, Struct) else shown_value(field)
                parts += ", " if parts else "", f"{name}=" if name else "", shown
            pending += ")", *reversed(parts), f"{item.constructor}("
        return "".join(pieces)


class FrozenMap(Mapping[PythonValue, PythonValue]):
    """A bag's counts, or a function's table. A key that is not listed gives `default`, if any."""

    __slots__ = ("_default", "_entries")

    def __init__(
        self, entries: Mapping[PythonValue, PythonValue], default: PythonValue = None
    ) -> None:
        self._entries = dict(entries)
        self._default = default

    @property
    def default(self) -> PythonValue:
        return self._default

    def __getitem__(self, key: PythonValue) -> PythonValue:
        if self._default is None:
            return self._entries[key]
        return self._entries.get(key, self._default)

    def __contains__(self, key: object) -> bool:
        return key in self._entries

    def __iter__(self) -> Iterator[PythonValue]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, FrozenMap):
            return (self._entries, self._default) == (other._entries, other._default)
        return self._entries == other

    def __hash__(self) -> int:
        return hash(frozenset(self._entries.items()))

    def __reduce__(self) -> tuple[object, ...]:
        return FrozenMap, (self._entries, self._default)

    def __repr__(self) -> str:
        entries = ", ".join(f"{shown_value(k)}: {shown_value(v)}" for k, v in self._entries.items())
        default = "" if self._default is None else f", default={shown_value(self._default)}"
        return f"{type(self).__name__}({{{entries}}}{default})"


def shown_value(value: PythonValue) -> str:
    """As `repr`, but the order in a set does not depend on the hash seed."""
    if type(value) is frozenset and value:
        texts = sorted(map(shown_value, value), key=lambda text: (len(text), text))
        return f"frozenset({{{', '.join(texts)}}})"
    if type(value) is tuple:
        return f"({', '.join(map(shown_value, value))}{',' * (len(value) == 1)})"
    return repr(value)


def to_python(evaluator: Evaluator, value: values.Value | None, sort: Sort) -> PythonValue:
    """A constructor without arguments is its name, and what has no Python form its mCRL2 text."""
    if isinstance(value, values.Opaque | values.Comprehension):
        return evaluator.text(value, sort)
    if value is None or sort == BOOL or is_number(sort):
        return value
    if isinstance(sort, Arrow):
        table = _table(evaluator, value, sort)
        return evaluator.text(value, sort) if table is None else table
    if isinstance(sort, Container):
        elements = value if sort.kind == "List" else values.ordered(value)
        converted = [to_python(evaluator, element, sort.element) for element in elements]
        if isinstance(value, values.Bag):
            return FrozenMap(dict(zip(converted, map(value.count, elements), strict=True)), 0)
        return tuple(converted) if sort.kind == "List" else frozenset(converted)
    index, *fields = (value,) if isinstance(value, int) else value
    symbol, projections, _ = evaluator.sorts.constructors(sort)[index]
    if not fields:
        return symbol.name
    typed = zip(fields, evaluator.sorts.fields(sort, index), strict=True)
    names = [projection.name if projection else None for projection in projections]
    return Struct(symbol.name, [to_python(evaluator, v, of) for v, of in typed], names)


def _table(evaluator: Evaluator, function: values.Function, sort: Arrow) -> FrozenMap | None:
    """All entries over a small domain, and otherwise the exceptions to a constant."""
    size = evaluator.sorts.product_size(sort.domain)
    default = None
    if size is not None and size <= SMALL_DOMAIN:
        keys = evaluator.sorts.keys(sort.domain)
    elif (default := constant_value(function.code.term.body)) is not None:
        keys = values.ordered(function.table)
    else:
        return None
    entries = {}
    for key in keys:
        try:
            entry = function.table[key]
        except EvaluationError:
            continue
        typed = zip(key if len(sort.domain) > 1 else (key,), sort.domain, strict=True)
        first, *more = [to_python(evaluator, *argument) for argument in typed]
        entries[(first, *more) if more else first] = to_python(evaluator, entry, sort.codomain)
    return FrozenMap(entries, to_python(evaluator, default, sort.codomain))

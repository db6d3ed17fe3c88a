"""What the package needs from a BDD library, and a few operations built on that."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import Protocol, Self

from wms_symbolic.errors import InputError

ENGINES = ("oxidd", "cudd")


class Bdd(Protocol):
    """A Boolean function. Test it with `==`: `<=` and truth mean different things per library."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...
    def __invert__(self) -> Self: ...
    def equiv(self, other: Self, /) -> Self: ...
    def __hash__(self) -> int: ...


class Engine(Protocol):
    """One BDD manager. Variables are numbered from 0."""

    name: str
    true: Bdd
    false: Bdd
    capacity: int
    """The nodes for which it has room. An operation that needs more raises MemoryError."""

    def arrange(self, order: Sequence[int]) -> None:
        """Put all variables in this order, from the top down; new ones are declared.

        To change the order of variables that are in use, see `reordering`.
        """

    def variable(self, number: int) -> Bdd: ...

    def depth(self, number: int) -> int:
        """How many variables lie above this one."""

    def top(self, function: Bdd) -> int | None:
        """The highest variable on which the function depends."""

    def cofactors(self, function: Bdd, number: int) -> tuple[Bdd, Bdd]:
        """The function with a variable set to 1 and to 0. It must depend on none above that."""

    def children(self, function: Bdd) -> tuple[Bdd, Bdd]:
        """The cofactors for its highest variable."""

    def choose(self, condition: Bdd, then: Bdd, otherwise: Bdd) -> Bdd: ...

    def without(self, function: Bdd, other: Bdd) -> Bdd:
        """`function & ~other` in one call, for the innermost loops."""

    def pick(self, function: Bdd) -> Container[int]:
        """The variables that are 1 in the first of its solutions, read from the top down."""

    def exists(self, function: Bdd, cube: Bdd) -> Bdd:
        """Quantify the variables whose conjunction is `cube`."""

    def product(self, numbers: Sequence[int]) -> Callable[[Bdd, Bdd], Bdd]:
        """The relational product `f, g -> exists numbers. f & g`."""

    def count(self, function: Bdd, variables: int) -> int:
        """The exact number of solutions over so many variables, which include its own."""

    def size(self, function: Bdd) -> int: ...

    def nodes(self) -> int:
        """Of all functions together, and of garbage."""

    def collect(self) -> None:
        """Collect garbage."""

    def tidy(self) -> None:
        """Collect garbage if there is much."""


def union(empty: Bdd, sets: Iterable[Bdd]) -> Bdd:
    return reduce(or_, sets, empty)


def equality(engine: Engine, ones: Sequence[int], others: Sequence[int]) -> Bdd:
    """Each of some variables, given from the top down, equals its counterpart."""
    equal = engine.true
    for one, other in zip(reversed(ones), reversed(others), strict=True):
        equal &= engine.variable(one).equiv(engine.variable(other))
    return equal


def renaming(engine: Engine, old: Sequence[int], new: Sequence[int]) -> Callable[[Bdd], Bdd]:
    """Replaces the variables `old` by `new`, on which its argument must not depend.

    It is a product with their equality, since both libraries' own walk all declared variables.
    """
    equal, product = equality(engine, old, new), engine.product(old)
    return lambda function: product(function, equal)


def copy(function: Bdd, source: Engine, target: Engine, numbers: Mapping[int, int]) -> Bdd:
    """The function in another engine, with each variable replaced by the one given for it."""
    variables = {old: target.variable(new) for old, new in numbers.items()}
    copies = {source.true: target.true, source.false: target.false}
    return _copied(function, source, target, variables, copies)


def _copied(
    node: Bdd, source: Engine, target: Engine, variables: Mapping[int, Bdd], copies: dict[Bdd, Bdd]
) -> Bdd:
    """A nested function would refer to itself, and keep the target's nodes alive."""
    found = copies.get(node)
    if found is None:
        number = source.top(node)
        assert number is not None
        high, low = source.cofactors(node, number)
        found = copies[node] = target.choose(
            variables[number],
            _copied(high, source, target, variables, copies),
            _copied(low, source, target, variables, copies),
        )
    return found


def create(name: str, cache: int, nodes: int) -> Engine:
    """An engine with room for `cache` results of operations, and for `nodes` nodes."""
    if name == "oxidd":
        from wms_symbolic.symbolic.bdd.engine_oxidd import Oxidd

        return Oxidd(cache, nodes)
    if name == "cudd":
        try:
            from wms_symbolic.symbolic.bdd.engine_cudd import Cudd
        except ModuleNotFoundError:
            import platform

            here = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
            raise InputError(
                f"`dd` is installed without CUDD for {here}",
                hint="use the oxidd engine, or build `dd` from source with CUDD; its wheels have "
                "CUDD only for CPython 3.11 to 3.13 on Linux x86-64",
            ) from None
        return Cudd(cache, nodes)
    raise InputError(f"unknown engine `{name}`", hint=f"the engines are {' and '.join(ENGINES)}")

"""Sets of reachable states, as users hold them: with the operators of a frozenset, and queries."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from operator import and_, index, or_
from typing import Any

from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.api.states.columns import read_columns
from wms_symbolic.api.states.python_values import PythonValue
from wms_symbolic.api.states.single_states import State, plain_state, shown_states
from wms_symbolic.api.states.state_expressions import read_expression
from wms_symbolic.api.user_calls import Answer, Items, guarded
from wms_symbolic.errors import InputError
from wms_symbolic.language.trees.terms import BOOL
from wms_symbolic.reports.wording import counted, readable
from wms_symbolic.system.projections import projection
from wms_symbolic.system.transition_system import States

MOST_ROWS = 5_000_000  # of a projection or a sample
_BATCH = 256  # states that an iteration finds in one call


class StateSet:
    """An immutable set of reachable states, held as a BDD. It keeps its `space` alive.

    It has the operators of a frozenset, and `~` gives the other reachable states. Sets of two
    spaces do not mix. Iteration is lazy, and in no particular order.
    """

    def __init__(self, space: HeldSpace, states: States) -> None:
        # In this order, so that the BDD is gone when the space frees its engine.
        self._states = states
        self._space = space

    @property
    def space(self) -> Any:
        """The StateSpace that the set is of."""
        return self._space.origin

    @property
    def holder(self) -> HeldSpace:
        """What has its BDD: the space, or a copy of what that had found."""
        return self._space

    def call(self, work: Callable[[], Answer]) -> Answer:
        return self._space.call(work)

    def __repr__(self) -> str:
        return f"<StateSet of {self._space.model.name}: {counted(self.count(), 'state')}>"

    def _repr_html_(self) -> str:
        from wms_symbolic.api.states.python_values import shown_value
        from wms_symbolic.reports.html.notebooks import set_html

        return set_html(self._space.model.name, self.count(), self, shown_value)

    @guarded
    def count(self) -> int:
        """The exact number of states. `len` gives it too, as far as Python allows."""
        return self._space.system.count(self._states)

    def __len__(self) -> int:
        return self.count()

    @guarded
    def __bool__(self) -> bool:
        return self._states != self._space.system.empty

    def __iter__(self) -> Iterator[State]:
        space = self._space.system
        return Items(self, shown_states(space.network, space.states(self._states)), _BATCH)

    @guarded
    def __contains__(self, state: State) -> bool:
        space = self._space.system
        return space.singleton(plain_state(space.network, state)) & self._states != space.empty

    def __and__(self, other: StateSet) -> StateSet:
        return self._combined(other, and_)

    def __or__(self, other: StateSet) -> StateSet:
        return self._combined(other, or_)

    def __sub__(self, other: StateSet) -> StateSet:
        return self._combined(other, self._space.system.minus)

    def __xor__(self, other: StateSet) -> StateSet:
        return self._combined(other, lambda a, b: self._space.system.minus(a | b, a & b))

    @guarded
    def __invert__(self) -> StateSet:
        return StateSet(self._space, self._space.system.reached) - self

    def __le__(self, other: StateSet) -> bool:
        return not self - other if isinstance(other, StateSet) else NotImplemented

    def __lt__(self, other: StateSet) -> bool:
        return self != other and self <= other if isinstance(other, StateSet) else NotImplemented

    @guarded
    def __eq__(self, other: object) -> bool:
        if not isinstance(other, StateSet):
            return NotImplemented
        return self._states == members_of(self._space, other)

    def __hash__(self) -> int:
        return hash((id(self._space), self._states))

    def __copy__(self) -> StateSet:
        return self

    def __deepcopy__(self, memo: object) -> StateSet:
        return self

    @guarded
    def where(self, condition: str | Any) -> StateSet:
        """The states in which an mCRL2 expression, or a SymPy formula, holds.

        `Agent.x` is a variable, and `Agent@Point` tests a control point. A state is left out if the
        expression has no value there, as when it needs a variable that is not in use.
        """
        space = self._space.system
        if isinstance(condition, str):
            expression = read_expression(self._space.model.network, condition, BOOL)
            holds = space.values(expression, self._states).get(True, space.empty)
        else:
            from wms_symbolic.api.conversions.sympy_reading import satisfied

            holds = satisfied(space, condition, self._states)
        return StateSet(self._space, self._states & holds)

    @guarded
    def project(self, *variables: str | Iterable[str]) -> list[PythonValue]:
        """The distinct values of a variable, or the distinct tuples of several, in ascending order.

        Any expression will do for a variable, and an agent's name stands for its control point.
        None stands for no value.
        """
        columns = read_columns(self._space.model.network, variables)
        if not self:
            return []
        space = self._space.system
        tuples = projection(space, [column.expression for column in columns], self._states)
        _refuse_many(tuples.count, "the projection has", "project on less, or use `where` first")
        shows = [cache(partial(column.shown, space.network.evaluator)) for column in columns]
        rows: dict[tuple[PythonValue, ...], None] = {}
        for row in tuples.rows():
            space.monitor.check()
            rows[tuple([show(value) for show, value in zip(shows, row, strict=True)])] = None
        is_single = len(variables) == 1 and isinstance(variables[0], str)
        return [row[0] for row in rows] if is_single else list(rows)

    @guarded
    def sample(self, k: int = 1, seed: int | None = None) -> list[State]:
        """`k` distinct states, every choice being equally likely.

        A seed gives the same states in every run, whatever the engine and strategy.
        """
        count = self.count()
        if not hasattr(k, "__index__") or not 0 <= k <= count:
            raise InputError(f"cannot draw {k!r} distinct states from {readable(count)}")
        _refuse_many(index(k), "the sample would have", "iterate over the set instead")
        if seed is not None and not hasattr(seed, "__index__"):
            raise InputError(f"the seed must be an int, not a {type(seed).__name__}")
        chance = random.Random(None if seed is None else index(seed))
        # Fisher and Yates's shuffle, with only the moved ranks stored: `count` may be huge.
        moved: dict[int, int] = {}
        ranks = []
        for drawn in range(k):
            position = chance.randrange(drawn, count)
            ranks.append(moved.get(position, position))
            moved[position] = moved.get(drawn, drawn)
        space = self._space.system
        return list(shown_states(space.network, space.ranked(self._states, ranks)))

    @guarded
    def to_dd(self, manager: Any = None) -> Any:
        """The set as a function of `dd`, over the bits that `space.bits()` explains.

        By default all sets of a space share one `dd.autoref` manager, which is the result's `bdd`.
        In a `manager` of your own, such as a `dd.cudd.BDD`, the variables are declared for you.
        """
        from wms_symbolic.api.conversions.dd_functions import new_manager, to_dd

        if manager is not None:
            return to_dd(self._space.symbolic, self._states, manager)
        try:
            return self.to_dd(self._space.kept("dd manager", new_manager))
        except KeyboardInterrupt:  # `dd` may be left with half a node
            self._space.forget("dd manager")
            raise

    @guarded
    def to_sympy(self, *variables: str | Iterable[str]) -> Any:
        """A SymPy formula that holds for just the values that `project` gives."""
        from wms_symbolic.api.conversions.sympy_writing import formula

        columns = read_columns(self._space.model.network, variables)
        return formula(self._space.system, columns, self._states)

    @guarded
    def _combined(self, other: object, operation: Callable[[States, States], States]) -> StateSet:
        if not isinstance(other, StateSet):
            return NotImplemented  # type: ignore[no-any-return]
        self._space.system.tidy()
        return StateSet(self._space, operation(self._states, members_of(self._space, other)))


def members_of(space: HeldSpace, given: object) -> States:
    """Of a set of this space, or of one state of its model. The space is complete."""
    if isinstance(given, State):
        return space.system.singleton(plain_state(space.model.network, given))
    if not isinstance(given, StateSet):
        hint = 'make one from `space.states`, as in `space.states.where("...")`'
        raise InputError(f"expected a set of states, not a {type(given).__name__}", hint=hint)
    if given._space is not space and given._space.origin is space.origin:
        raise InputError(
            "a set from `space.found` mixes only with sets of the same moment, and has no steps",
            hint="use `space.states`, or carry it over by `where`, `in` or `to_sympy`",
        )
    if given._space is not space:
        names = f"{space.model.name} and {given._space.model.name}"
        hint = "each `explore` makes a new space; compare two by `project`, or through `to_sympy`"
        raise InputError(f"sets of two different state spaces do not mix ({names})", hint=hint)
    return given._states


def _refuse_many(rows: int, subject: str, hint: str) -> None:
    if rows > MOST_ROWS:
        message = f"{subject} {readable(rows)} rows, and the limit is {readable(MOST_ROWS)}"
        raise InputError(message, hint=hint)

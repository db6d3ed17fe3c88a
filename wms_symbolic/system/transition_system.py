"""All that the users of a state space see of it: sets of states, and the steps between them.

    space.explore()
    busy = space.all_steps().enabled(space.reached)
    space.count(space.minus(space.reached, busy))      # the number of deadlocks

A state has a state of the `network` in it, and may have more, as in a product with an automaton.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from math import inf
from operator import or_
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.plans import Plan
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.language.trees.terms import Sort, Term, Variable
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Local, Rule, State, Summand
from wms_symbolic.system.monitor import Monitor

if TYPE_CHECKING:
    from wms_symbolic.explicit.stepper import Stepper
    from wms_symbolic.network.rules.instances import Instances


class StepError(EvaluationError):
    """A reachable step of the model, or its label, cannot be computed."""

    cause: EvaluationError


class Restart(Exception):
    """The space has forgotten what it had learnt. All its sets and steps are void."""


class Overgrown(Exception):
    """Some steps are too large a relation to be composed."""


class Expression(NamedTuple):
    """A term, and for each of its free variables an agent and an index in its local state.

    It has an `evaluator` of its own if it may use maps that the model does not have.
    """

    text: str
    term: Term
    sort: Sort
    places: Mapping[Variable, tuple[int, int]]
    evaluator: Evaluator | None = None


class States(Protocol):
    """An immutable, hashable set. Test it only with `==`; the space has its other operations."""

    def __and__(self, other: Self, /) -> Self: ...
    def __or__(self, other: Self, /) -> Self: ...


class Steps(Protocol):
    """A hashable set of steps. It is right for those that start in a learnt state."""

    def post(self, states: States) -> States: ...

    def pre(self, states: States, within: States) -> States:
        """The states of `within`, which are reachable, that have a step into `states`."""

    def enabled(self, within: States) -> States: ...

    def forward(self, states: States, within: States) -> States:
        """`states` and all that they reach, by steps that end in `within`."""

    def backward(self, states: States, within: States) -> States:
        """`states` and all that reach them by steps from `within`."""


class Composer(Protocol):
    """Makes steps of others, and equal ones of equal relations. Each method may raise Overgrown."""

    def staying(self, states: States) -> Steps:
        """From each of these states to itself."""

    def then(self, first: Steps, second: Steps) -> Steps: ...


class View(Protocol):
    """What some expressions read of a state. It saves work: each method may return its argument."""

    def of(self, states: States) -> States:
        """The set, with all that the expressions do not read left open."""

    def past(self, index: int, states: States) -> States:
        """The set, with what this expression is the last one to read left open."""

    def changing(self, steps: Steps) -> Steps | None:
        """At least those of the steps that change a value; None if there are none."""


class Graph(Protocol):
    """A complete space with its states numbered, from the initial one as 0."""

    def __len__(self) -> int: ...
    def states(self) -> Iterator[State]: ...

    def transitions(self) -> Iterator[tuple[str, list[tuple[int, int]]]]:
        """The text of each label, with its distinct (source, target) pairs."""


class LocalStates(Protocol):
    """Those of one agent in a complete space."""

    def rows(
        self, point: int, condition: Term, variables: Sequence[Variable], limit: int
    ) -> list[tuple[Value, ...]]:
        """At most `limit` distinct values of live variables, at a point where a condition is true.

        Raises InputError where the tool cannot decide the condition.
        """


class TransitionSystem(Protocol):
    """A state is *learnt* once it was given to `learn`, or once the space is `complete`."""

    network: Network
    monitor: Monitor
    empty: States
    universe: States
    """All states, reachable or not."""
    initial: States
    """One state."""
    reached: States
    complete: bool
    """Whether all reachable states are `reached`."""

    def explore(self, work: float = inf) -> bool:
        """Extend `reached`, for about so much work or to the end, and tell whether it is complete.

        Unless it was complete before, all sets are void afterwards. May raise StepError.
        """

    def found(self) -> int:
        """How many reachable states are known. It may be far cheaper than counting `reached`."""
        return self.count(self.reached)

    def learn(self, states: States) -> States:
        """Find the steps of these reachable states. May raise StepError and Restart.

        Every set from before keeps its meaning only when intersected with the result.
        """

    def fresh(self) -> TransitionSystem:
        """The same system with nothing learnt, whose sets do not mix with those of this one."""

    def recover(self) -> None:
        """Mend what an exception that is no WmsError left. It voids sets as `explore` does."""

    def tidy(self) -> None:
        """Free the memory of sets that are no longer held, if there is much."""

    def minus(self, states: States, others: States) -> States: ...
    def count(self, states: States) -> int: ...

    def size(self, states: States) -> int:
        """The room that a set takes, for the cost of working on it. Only `empty` may take 0."""

    def one(self, states: States) -> States:
        """One state of a set that is not empty."""

    def states(self, states: States) -> Iterator[State]: ...

    def pick(self, states: States) -> State:
        return next(self.states(states))

    def singleton(self, state: State) -> States:
        """Where the network is in this state. It may be empty if that is not reached."""

    def ranked(self, states: States, ranks: Iterable[int]) -> Iterator[State]:
        """The states with these indices, in an order that follows from the model alone."""

    def values(self, expression: Expression, states: States) -> dict[Value | None, States]:
        """For each value in these reached states, a set that within them has just those with it.

        None stands for no value, as that of a variable which is not in use, or of `head([])`.
        Raises EvaluationError for endless recursion, and where the tool cannot decide the value.
        """

    def always(self, condition: Expression) -> bool:
        """Whether it is true in all states found so far. It may be far cheaper than `values`.

        Raises InputError where that would, and may also where the condition has no value.
        """
        return self.values(condition, self.reached).keys() <= {True}

    def solutions(
        self, guard: Expression, plan: Plan, variable: Variable, states: States
    ) -> tuple[set[Value], States]:
        """The values that the guard's plan gives a variable in some of these reached states.

        Also the states that it has left out, since it could not do them all at once.
        """
        return set(), states

    def view(self, expressions: Sequence[Expression]) -> View: ...

    def steps(self, rule: Rule) -> Steps:
        """Those of one of the network's exact rules, companions included."""

    def labelled(self, rule: Rule) -> Mapping[Label, Steps]:
        """The same by label, maybe with labels that never occur. A StepError does no harm."""

    def steps_with(self, rule: Rule, label: Label) -> Steps | None:
        """One entry of `labelled`; cheap even if the rule has very many labels."""

    def join(self, steps: Iterable[Steps]) -> Steps: ...
    def all_steps(self) -> Steps: ...

    def basic_steps(self) -> Steps:
        """Steps that reach what all steps reach, and that leave the same states without a step."""

    def feedback(self, steps: Steps) -> Steps:
        """Some of these steps, and one of each cycle of them. The fewer, the better."""

    def sieve(self, steps: Steps, within: States) -> Callable[[Steps], Steps]:
        """What keeps, of any of these steps, at least those on a cycle of them within a set."""
        return lambda some: some

    def composer(self) -> Composer | None:
        """Only a system whose states are just those of its network may have one."""
        return None

    def cheapest(self, states: States, costs: Sequence[Mapping[int, int]]) -> State | None:
        """The same goes for this: one of `states` whose control points cost least together.

        Each agent has the costs of the points that it may be at.
        """
        return None

    def known_path(self, goal: States, exact: bool) -> list[States] | None:
        """The single states of a shortest path into `goal`, if the search has left one behind.

        It is shortest among those of basic steps, or of all steps if `exact`.
        """
        return None

    def known_deadlock(self, exact: bool) -> list[State] | None:
        """The same for a deadlock, which the space must have. It may need no set of states."""
        return None

    def readying_work(self) -> int:
        """A small share of the work that a complete space needs before it can give any set."""
        return 0

    def used(self, summands: Collection[Summand]) -> set[Summand]:
        """Those of these summands of ports that have a part in some reachable transition.

        Until the space is complete, it gives only those that are known to.
        """

    def local_states(self, agents: Collection[int]) -> Mapping[int, LocalStates]: ...

    def deadlocks(self) -> States:
        """Of a complete space, as are `transitions` and `graph`."""
        return self.minus(self.reached, self.basic_steps().enabled(self.reached))

    def count_deadlocks(self) -> int:
        return self.count(self.deadlocks())

    def transitions(self, hidden: frozenset[str] = frozenset()) -> int:
        """The distinct (source, label, target) triples, with no `hidden` action in a label."""

    def graph(self, hidden: frozenset[str] = frozenset()) -> Graph: ...


class PartialSystem(TransitionSystem, Protocol):
    """It leaves out the steps that cannot be computed, and grows by `learn` alone.

    After adding to `instances`, learn all states again. Its `stepper` raises the model's errors.
    """

    instances: Instances
    stepper: Stepper

    def holes(self, rule: Rule, labelled: bool, states: States) -> States:
        """Those of these learnt states in which the rule, by itself, may lack steps or labels."""

    def has_holes(self, states: States) -> bool:
        """Whether a step may be missing in one of these learnt states."""

    def locals_of(self, agent: int, states: States) -> Iterator[Local]: ...

    def count_locals(self, states: States) -> int:
        """The local states of all agents in a set. Learning takes time in proportion."""


def union(space: TransitionSystem, sets: Iterable[States]) -> States:
    return reduce(or_, sets, space.empty)

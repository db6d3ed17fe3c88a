"""What a model becomes: agents, and the rules by which their steps combine. `listing` prints them.

Summands, ports and rules are compared by identity.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import Action, Operator, Signature
from wms_symbolic.language.trees.terms import Sort, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables, primed
from wms_symbolic.records import entity

# Per agent: its control point, then the value of each variable, None where that is not live.
Local: TypeAlias = tuple[Value, ...]
State: TypeAlias = tuple[Local, ...]

# A multi-action with its data, in the one order that `labels.label` gives; tau is empty.
Label: TypeAlias = tuple[tuple[Signature, tuple[Value, ...]], ...]

# A label without its data: each of its actions' signatures, and how often it is there.
Shape: TypeAlias = frozenset[tuple[Signature, int]]

TERMINATE = Signature("Terminate", ())

# The source of a sum variable that is no argument by itself.
INDIRECT = -1


def shape_of(signatures: Iterable[Signature]) -> Shape:
    return frozenset(Counter(signatures).items())


class Point(NamedTuple):
    """A control point: its name for users, and the indices of the variables that are live there."""

    name: str
    live: frozenset[int]
    at: Position


@entity
class Summand:
    """At `source`: `sum variables. guard -> actions`, then go to `target` with `updates` made.

    Terms mention the agent's variables and the sum variables, which differ from those. `updates`
    pairs a variable's index with its new value, and has no `x := x`. A variable that is live at
    `target` and not updated keeps its value.
    """

    source: int
    variables: tuple[Variable, ...]
    guard: Term
    actions: tuple[Action, ...]
    target: int
    updates: tuple[tuple[int, Term], ...]
    at: Position

    def arguments(self) -> list[Term]:
        """Those of its actions, one after the other."""
        return [argument for action in self.actions for argument in action.arguments]

    def terms(self) -> list[Term]:
        """The arguments, the new values and the guard."""
        return [*self.arguments(), *[term for _, term in self.updates], self.guard]


@entity
class Agent:
    """A sequential process. `name` is unique in the network.

    A parameter that never changes is no variable: it is substituted away, and kept in `constants`
    for users' expressions. In those, a part of its `full_name` may stand for `name`, and so may a
    call of its `process` with the first of the `arguments` that it starts with.
    """

    name: str
    points: tuple[Point, ...]
    variables: tuple[Variable, ...]
    constants: tuple[tuple[Variable, Term], ...]
    summands: tuple[Summand, ...]
    initial: Local
    full_name: str = ""
    process: str = ""
    arguments: tuple[Term, ...] = ()

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self.variables)

    @cached_property
    def qualified(self) -> tuple[Variable, ...]:
        """Each variable and then each constant, as `Agent.x`. A repeated name gets primes."""
        variables = [*self.variables, *(variable for variable, _ in self.constants)]
        spelt, found = [variable.name for variable in variables], dict[str, Variable]()
        for name, variable in zip(spelt, variables, strict=True):
            name = primed(name, [*spelt, *found]) if name in found else name
            found[name] = Variable(f"{self.name}.{name}", variable.sort)
        return tuple(found.values())

    @cached_property
    def indices(self) -> dict[Variable, int]:
        return {variable: index for index, variable in enumerate(self.variables)}


class Scope(NamedTuple):
    """An operator (whose own `body` is not used) over the parallel composition of `parts`.

    A part is an agent's index or a scope. Without an operator it is the bare composition.
    """

    operator: Operator | None
    parts: tuple[Scope | int, ...]


class Profile(NamedTuple):
    """What the summands of a port have in common, per argument.

    `constants` has None for an argument that varies. `sources` has, for each sum variable in the
    argument, the first position at which that variable is a whole argument, or INDIRECT: so the
    state alone determines an argument without sources. The `loose` ones have a sort in which values
    that look different may be equal: see `data.operations.equality`. They cannot be joined by
    hashing, and so count as varying and INDIRECT: their port is sent the partner's value, and
    compares. The `equated` ones are those for which that is due to equations.
    """

    signatures: tuple[Signature, ...]
    constants: tuple[Value | None, ...]
    sources: tuple[frozenset[int], ...]
    loose: frozenset[int]
    equated: frozenset[int]
    terminates: bool

    @property
    def sorts(self) -> list[Sort]:
        return [sort for signature in self.signatures for sort in signature.sorts]


@entity
class Port:
    """Summands of one agent that every rule treats alike. They have the same action signatures.

    A port's arguments are those of its actions, one after the other. `ranked` has the positions
    of those that all summands give in rising order, each with a key of the actions so ordered.
    """

    agent: int
    summands: tuple[Summand, ...]
    profile: Profile
    ranked: Mapping[int, Hashable]

    @cached_property
    def points(self) -> frozenset[int]:
        """The control points at which it has a summand."""
        return frozenset(summand.source for summand in self.summands)

    @cached_property
    def ignored(self) -> frozenset[int]:
        """The arguments that accept any value, and make no use of it."""
        found = frozenset(at for at, own in enumerate(self.profile.sources) if at in own)
        for summand in self.summands:
            terms = summand.terms() if found else []
            uses = Counter[Term](variable for term in terms for variable in free_variables(term))
            found = frozenset(at for at in found if uses[terms[at]] == 1)
        return found


@entity
class Rule:
    """A way to step: one summand of each port, all of different agents.

    `columns[p][i]` is the column of argument `i` of port `p`; arguments in one column are equal.
    `actions` make the label, each from its columns, and `hidden` are those that `hide` took out.
    In each group of `apart`, the column tuples are not all equal (or they would communicate).
    From each group of `companions`, at most one rule may join the step.
    The `given` columns have just the value beside them.
    With an `escort`, it has those steps of another rule in which an agent joins as a companion.
    """

    ports: tuple[Port, ...]
    columns: tuple[tuple[int, ...], ...]
    actions: tuple[tuple[Signature, tuple[int, ...]], ...]
    hidden: tuple[tuple[Signature, tuple[int, ...]], ...]
    apart: tuple[tuple[tuple[int, ...], ...], ...]
    companions: tuple[tuple[Rule, ...], ...]
    given: tuple[tuple[int, Value], ...] = ()
    escort: tuple[Rule, int] | None = None

    @cached_property
    def agents(self) -> frozenset[int]:
        """Those that may take part."""
        return agents_of([self]).union(*map(agents_of, self.companions))

    def involving(self, agent: int) -> Rule:
        """The steps in which one of its `agents` does take part."""
        is_certain = any(port.agent == agent for port in self.ports)
        return self if is_certain else replace(self, escort=(self, agent))

    @cached_property
    def shape(self) -> Shape:
        """Of its own actions."""
        return shape_of([signature for signature, _ in self.actions])


def agents_of(rules: Iterable[Rule]) -> frozenset[int]:
    """Those of their ports. A group of companions has no others: each joint leads one rule."""
    return frozenset(port.agent for rule in rules for port in rule.ports)


class Step(NamedTuple):
    """A transition of the explicit semantics; `agents` are those that take part."""

    source: State
    label: Label
    hidden: Label
    agents: tuple[int, ...]
    target: State

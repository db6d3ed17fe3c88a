"""The arcs of a product, and what a fair cycle of them must do.

weak fairness to an agent      take a step of it, or an arc from where it cannot move
strong fairness to an agent    take a step of it, if any arc is from where it can move
"""

from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeAlias

from wms_symbolic.checking.arenas.alphabet import Alphabet, Selection
from wms_symbolic.system.transition_system import States

Positions: TypeAlias = dict[Hashable, States]
"""The states at each place. A place without any is left out."""


class Arc(NamedTuple):
    """From a state in `guard`, a step of the route. Without a route, the state stays as it is."""

    source: Hashable
    guard: States
    route: Selection | None
    target: Hashable


class Constraint(NamedTuple):
    """A cycle must take an arc from a state in `met(arc)`, or a step in which `agent` takes part.

    With `raised`, it must only if it takes an arc from a state in `raised(arc)`. These two kinds
    are known as justice and compassion.
    """

    met: Callable[[Arc], States]
    agent: int | None = None
    raised: Callable[[Arc], States] | None = None


def everywhere(states: States) -> Callable[[Arc], States]:
    """The same states for each arc."""
    return lambda _: states


def fairness(alphabet: Alphabet, strong: bool) -> list[Constraint]:
    """A constraint for each agent that can ever move. Hubs come last: others' steps serve them."""
    arena, constraints, network = alphabet.arena, [], alphabet.space.network
    agents = range(len(network.agents))
    for agent in sorted(agents, key=lambda agent: len(alphabet.share(network.rules, agent))):
        arena.tick()
        able = alphabet.able(agent)
        if able == arena.empty:
            continue
        if strong:
            constraints.append(Constraint(everywhere(arena.empty), agent, everywhere(able)))
        else:
            constraints.append(Constraint(everywhere(arena.minus(arena.inner, able)), agent))
    return constraints

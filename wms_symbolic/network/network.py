"""A model as agents and the rules by which they step: what all later packages work on."""

from collections.abc import Callable
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import diagnostic
from wms_symbolic.language.trees.processes import Signature, Specification
from wms_symbolic.network.agents.decomposition import derive
from wms_symbolic.network.agents.definitions import switched_off
from wms_symbolic.network.parts import TERMINATE, Agent, Rule, Scope, State
from wms_symbolic.network.ports import find_ports
from wms_symbolic.network.programs.parties import Stage
from wms_symbolic.network.programs.stages import Staging
from wms_symbolic.network.rules.rulebook import Rulebook
from wms_symbolic.recursion import deep_recursion

if TYPE_CHECKING:
    from wms_symbolic.language.state_names import StateNames
    from wms_symbolic.network.listing import Listing
    from wms_symbolic.network.rules.repertoire import Repertoire


class Network:
    """`rules` suffice for reachability and deadlock: each of their steps is a transition, and each
    transition is a sequence of their steps. `exact_rules()` has every transition itself.

    `terminate` is the action in the label of the step by which all agents end.
    """

    strict = True
    """Whether exploring stops at a step that cannot be computed, or leaves it out."""

    @deep_recursion
    def __init__(
        self,
        specification: Specification,
        evaluator: Evaluator | None = None,
        parts: tuple[tuple[Agent, ...], Scope] | None = None,
        watch: Callable[[Evaluator], None] = lambda _: None,
    ) -> None:
        """The `parts` are other agents for this model, which were derived with the `evaluator`.

        `watch` is given the evaluator before any term is evaluated, which may take for ever.
        """
        self.specification = specification
        self.evaluator = evaluator or Evaluator(specification.data)
        watch(self.evaluator)
        self.agents, self.scope = parts or derive(specification, self.evaluator)
        self.initial: State = tuple(agent.initial for agent in self.agents)
        self.terminate = _termination(specification)
        ports = find_ports(self.agents, self.scope, self.evaluator)
        self.staging = Staging(self.agents, self.evaluator)
        self._rulebook = Rulebook(self.scope, len(self.agents), ports, self.terminate)
        self.rules = self._rulebook.rules

    @property
    def warnings(self) -> list[str]:
        """Of entries of `allow` that can never occur, unless a constant merely turns them off."""
        idle = self._rulebook.idle
        excused = switched_off(self.specification, self.agents) if idle else set()
        return [
            diagnostic("warning", f"`{'|'.join(names)}` is allowed, but can never occur", at)
            for names, _, at in idle
            if excused.isdisjoint(names)
        ]

    @cached_property
    def repertoire(self) -> "Repertoire":
        return self._rulebook.repertoire()

    @cached_property
    def listing(self) -> "Listing":
        from wms_symbolic.network.listing import Listing

        return Listing(self.agents, self.rules, self.evaluator)

    @cached_property
    def names(self) -> "StateNames":
        """By which users' terms speak of a state."""
        from wms_symbolic.language.state_names import AgentNames, StateNames

        agents = [
            AgentNames(
                agent.name,
                [point.name for point in agent.points],
                agent.qualified,
                [value for _, value in agent.constants],
                agent.full_name,
                agent.process,
                agent.arguments,
            )
            for agent in self.agents
        ]
        processes = self.specification.processes.values()
        return StateNames(agents, (each.name for one in processes for each in one.parameters))

    def lenient(self) -> "Network":
        """The same network, but not `strict`."""
        other = copy(self)
        other.strict = False
        return other

    def exact_rules(self) -> tuple[Rule, ...]:
        """With their companions, all transitions. Raises Undecided if there are too many rules."""
        return self.repertoire.everything()

    def modest_repertoire(self, spare: int) -> "Repertoire":
        """Raises Undecided, and soon, if it has far more joints than `rules` and `spare`."""
        return self._rulebook.repertoire(spare + 2 * len(self.rules))

    def stages(self, rule: Rule, labelled: bool) -> tuple[Stage, ...]:
        """How the ports find their data: all if `labelled`, otherwise what they need to agree."""
        return self.staging.stages(rule, labelled)


def _termination(specification: Specification) -> Signature:
    """As in mCRL2, the name gets a number if the model has an action that is called so."""
    taken = {signature.name for signature in specification.actions}
    if TERMINATE.name not in taken:
        return TERMINATE
    numbered = (f"{TERMINATE.name}{number}" for number in range(1, len(taken) + 1))
    return Signature(next(name for name in numbered if name not in taken), ())

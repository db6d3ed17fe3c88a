"""A state space without the steps that cannot be computed.

Such a step needs a term without a value, or is one of infinitely many. A state where a rule may
have one is a hole of that rule. All steps that the space does have are steps of the model.
"""

from collections.abc import Iterator

from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Local, Rule
from wms_symbolic.network.rules.instances import Instances
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.slots import bits_of
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.symbolic.learning.faults import faults
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.monitor import Monitor


class PartialSpace(Space):
    """It grows by `learn` alone. After adding to `instances`, learn all states again.

    Its `stepper` still raises the model's errors.
    """

    def __init__(self, network: Network, engine: str, monitor: Monitor) -> None:
        self.instances = Instances(network.repertoire)
        self.stepper = Stepper(network)
        lenient = network.lenient()
        lenient.repertoire = self.instances
        super().__init__(lenient, engine, monitor=monitor)
        self._prepared: object = None
        self._moves: tuple[object, Moves] | None = None

    def learn(self, states: Bdd) -> Bdd:
        # Where a basic rule has a hole, an exact one can lead to values that are new.
        if self._prepared != (self._labelled, len(self.instances)):
            for rule in self.instances.avoiding(frozenset()):
                self._labelled.join(rule, False)
            self._run.learner.learnt = self.empty
            self._prepared, self._moves = (self._labelled, len(self.instances)), None
        return super().learn(states)

    def all_moves(self) -> Moves:
        if self._moves is None or self._moves[0] != self.version:
            self._moves = self.version, super().all_moves()
        return self._moves[1]

    def basic_moves(self) -> Moves:
        """The basic rules have no instances, so they do not suffice here."""
        return self.all_moves()

    def holes(self, rule: Rule, labelled: bool, states: Bdd) -> Bdd:
        """Those of these learnt states in which the rule, by itself, may lack steps or labels."""
        join = self._completed(self._labelled.join(rule, labelled))
        queries = [stage.query for stage in join.stages]
        found = self.holes(rule, False, states) if labelled else self.empty
        for lesson in self._run.learner.faulty:
            for waiter in lesson.table.waiters if lesson.table.query in queries else ():
                if waiter.join is join:
                    for _, alike in faults(
                        lesson, waiter, states & ~found, self.stepper, self.monitor
                    ):
                        found |= alike
        return found

    def has_holes(self, states: Bdd) -> bool:
        """Whether a step may be missing in one of these learnt states."""
        suspects = (lesson.faults & states for lesson in self._run.learner.faulty)
        return any(found != self.empty for found in suspects) and any(
            self.holes(rule, False, states) != self.empty for rule in self.network.rules
        )

    def locals_of(self, agent: int, states: Bdd) -> Iterator[Local]:
        """The local states that one agent has in a set."""
        slots = self.encoding.slots_of(agent)
        while states != self.empty:
            state = self.pick(states)
            yield state[agent]
            states &= ~self.encoding.project(self.singleton(state), slots)

    def count_locals(self, states: Bdd) -> int:
        """The local states of all agents in a set. Learning takes time in proportion."""
        encoding = self.encoding
        owned = map(encoding.slots_of, range(len(self.network.agents)))
        return sum(
            encoding.engine.count(encoding.project(states, slots), len(bits_of(slots)))
            for slots in owned
        )

"""A state space without the steps that cannot be computed.

Such a step needs a term without a value, or is one of infinitely many. A state where a rule may
have one is a hole of that rule. All steps that the space does have are steps of the model.
"""

# mypy: disable-error-code="override"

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
from wms_symbolic.system.transition_system import PartialSystem


class PartialSpace(Space, PartialSystem):
    def __init__(self, network: Network, engine: str, monitor: Monitor) -> None:
        self.instances = Instances(network.repertoire)
        self.stepper = Stepper(network)
        lenient = network.lenient()
        lenient.repertoire = self.instances
        super().__init__(lenient, engine, monitor=monitor, aside=True)
        self._prepared: object = None

    def learn(self, states: Bdd) -> Bdd:
        # Where a basic rule has a hole, an exact one can lead to values that are new.
        if self._prepared != (self._labelled, len(self.instances)):
            for rule in self.instances.avoiding(frozenset()):
                self._labelled.join(rule, False)
            self._run.learner.learnt = self.empty
            self._prepared, self._all = (self._labelled, len(self.instances)), None
        return super().learn(states)

    def fresh(self) -> "PartialSpace":
        return PartialSpace(self.stepper.network, self.engine, self.monitor)

    def basic_steps(self) -> Moves:
        """The basic rules have no instances, so they do not suffice here."""
        return self.all_steps()

    def holes(self, rule: Rule, labelled: bool, states: Bdd) -> Bdd:
        join = self._learnt(rule, labelled)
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
        suspects = (lesson.faults & states for lesson in self._run.learner.faulty)
        return any(found != self.empty for found in suspects) and any(
            self.holes(rule, False, states) != self.empty for rule in self.network.rules
        )

    def locals_of(self, agent: int, states: Bdd) -> Iterator[Local]:
        slots = self.encoding.slots_of(agent)
        while states != self.empty:
            state = self.pick(states)
            yield state[agent]
            states &= ~self.encoding.project(self.singleton(state), slots)

    def count_locals(self, states: Bdd) -> int:
        encoding = self.encoding
        owned = map(encoding.slots_of, range(len(self.network.agents)))
        return sum(
            encoding.engine.count(encoding.project(states, slots), len(bits_of(slots)))
            for slots in owned
        )

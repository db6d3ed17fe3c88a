"""The state space of a network: its reachable set, and its transitions as relations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import NoReturn

from wms_symbolic.errors import InputError, WmsError
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Rule, State
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.layout import Encoding
from wms_symbolic.symbolic.encoding.order import variable_order
from wms_symbolic.symbolic.encoding.relations import Part, Relation, merged
from wms_symbolic.symbolic.encoding.slots import Owner, bits_of
from wms_symbolic.symbolic.images.moves import Moves
from wms_symbolic.symbolic.learning.faults import Fault
from wms_symbolic.symbolic.learning.joins import Join
from wms_symbolic.symbolic.search.attempt import Setting
from wms_symbolic.symbolic.search.exploration import Exploration
from wms_symbolic.symbolic.search.labelled import Labelled, columns_for
from wms_symbolic.symbolic.search.race import Race, Restart
from wms_symbolic.symbolic.search.strategies import STRATEGIES
from wms_symbolic.system.monitor import Monitor, Progress

__all__ = ["Restart", "Space"]


class Space:
    """A Bdd here is a set of states. Relations are right on the states given to `learn`, and on
    all reachable states once the space is `complete`.
    """

    def __init__(
        self,
        network: Network,
        engine: str = "oxidd",
        strategy: str = "saturation",
        monitor: Monitor | None = None,
    ) -> None:
        if strategy not in STRATEGIES:
            hint = f"the strategies are {', '.join(STRATEGIES)}"
            raise InputError(f"unknown strategy `{strategy}`", hint=hint)
        self.network = network
        self.monitor = monitor or Monitor()
        self.meter = self.monitor.meter
        self.complete = False
        self.engine = engine
        order, hubs = variable_order(network)
        agents = dict.fromkeys(
            network.agents[agent].name for agent, i in order if (agent, i) in hubs
        )
        self.meter.decide(
            f"order {len(order):,} places by {len(network.rules):,} rules, "
            f"with {'the hubs of ' + ', '.join(agents) if hubs else 'no hub'} on top"
        )
        setting = Setting(network, engine, STRATEGIES[strategy], hubs, self.monitor)
        self._race = Race(setting, order)
        self.monitor.observe = self.progress
        known = max(1, self.monitor.progress.states)
        self.monitor.progress = self.monitor.progress._replace(states=known)

    @property
    def empty(self) -> Bdd:
        return self._run.engine.false

    @property
    def initial(self) -> Bdd:
        return self._run.initial

    @property
    def reached(self) -> Bdd:
        """The states that are known to be reachable."""
        return self._run.reached

    @property
    def encoding(self) -> Encoding:
        return self._run.encoding

    @property
    def version(self) -> object:
        """Becomes another whenever a relation or the encoding changes."""
        return self._run.version

    def explore(self, work: float = inf) -> bool:
        """Extend `reached`, for about so much work or to the end, and tell whether it is complete.

        Unless it was complete before, the caller's Bdds are void afterwards.
        """
        try:
            self.complete = self.complete or self._race.proceed(work)
        except Fault as fault:
            self._report(fault)
        if self.complete:
            self._run.partitions.reachable = self.reached
        return self.complete

    def learn(self, states: Bdd) -> Bdd:
        """Make all relations right on these reachable states. May raise Restart.

        Slots may widen: conjoin every Bdd that you hold with the result.
        """
        if self.complete:
            return self._run.engine.true
        try:
            return self._race.learn(states)
        except Fault as fault:
            self._report(fault)

    def recover(self) -> None:
        """Make the space right again after an exception that is no WmsError, such as Ctrl-C.

        That can strike between any two statements. The states are kept, but for those of a round of
        learning that it struck, and the relations are learnt again when they are next needed.
        Unless the space is complete, the caller's Bdds are void afterwards.
        """
        self._race.attempt.recover()
        self.monitor.observe = self.progress
        if self.complete:
            self._run.learner.admit(self.reached)
            self._labelled.pending = True

    def moves(self, rule: Rule) -> Relation:
        """The steps of one of the network's exact rules, companions included."""
        join = self._completed(self._labelled.join(rule, False))
        return self._labelled.accompanied(rule, join.relations.get((), ()))

    def labelled(self, rule: Rule) -> Mapping[Label, Relation]:
        """The same steps by label. A label may be there that no reachable state offers."""
        relations = self._completed(self._labelled.join(rule, True)).relations
        return {key: self._labelled.accompanied(rule, steps) for key, steps in relations.items()}

    def moves_with(self, rule: Rule, label: Label) -> Relation | None:
        """The steps of a rule with just this label; cheap even if the rule has very many."""
        join = self._completed(self._labelled.join(rule, True, columns_for(rule, label) or {}))
        relation = join.relations.get(label)
        return None if relation is None else self._labelled.accompanied(rule, relation)

    def join(self, relations: Iterable[Relation]) -> Moves:
        """Their union, ready for images."""
        return Moves(self._run.partitions, (part for relation in relations for part in relation))

    def basic_moves(self) -> Moves:
        """Steps that reach what all steps reach, and that leave the same states without a step."""
        if self.complete and self._labelled.pending:
            self._run.learner.catch_up()
        return self.join(join.relations.get((), ()) for join in self._run.joins.values())

    def all_moves(self) -> Moves:
        rules = self.network.repertoire.avoiding(frozenset())
        for rule in rules:
            self._labelled.join(rule, False)
        return self.join([self.moves(rule) for rule in rules])

    def deadlocks(self) -> Bdd:
        """The states of a complete space that have no step."""
        return self.reached & ~self.basic_moves().enabled(self.reached)

    def transitions(self) -> int:
        """The number of distinct (source, label, target) triples of a complete space."""
        rules = self.network.exact_rules()
        for rule in rules:
            self._labelled.join(rule, True)
        by_label: dict[Label, list[Part]] = {}
        for rule in rules:
            for label, relation in self.labelled(rule).items():
                by_label.setdefault(label, []).extend(relation)
        total = 0
        for parts in by_label.values():
            self._run.tick()
            steps, writes = merged(parts)
            width = self.encoding.width + len(bits_of(writes))
            total += self._run.engine.count(steps & self.reached, width)
        return total

    def count(self, states: Bdd) -> int:
        return self._run.count(states)

    def size(self, states: Bdd) -> int:
        """The number of BDD nodes."""
        return self._run.engine.size(states)

    def states(self, states: Bdd) -> Iterator[State]:
        return self.encoding.states(states)

    def pick(self, states: Bdd) -> State:
        """A state of a set that is not empty."""
        return next(self.states(states))

    def singleton(self, state: State) -> Bdd:
        """Empty if the state has a value that was never met."""
        return self.encoding.singleton(state)

    def progress(self) -> Progress:
        run = self._run
        values: Counter[Owner] = Counter()
        for slot in self.encoding.slots:
            values[slot.owner] += 1 if slot.closed else len(slot.values)
        [(owner, most)] = values.most_common(1)
        largest = None if self.complete else (self.encoding.place(owner).root.slot.name, most)
        # Bits may have been added that `reached` does not mention yet.
        states = run.count(run.reached & run.learner.mask)
        return Progress(states, self.size(run.reached), run.round, largest)

    @property
    def _run(self) -> Exploration:
        return self._race.attempt.run

    @property
    def _labelled(self) -> Labelled:
        return self._race.attempt.labelled

    def _completed(self, join: Join) -> Join:
        if self._labelled.pending:
            learner = self._run.learner
            learner.catch_up()
            try:
                learner.raise_faults(learner.learnt)
            except Fault as fault:
                self._report(fault)
            self._labelled.pending = False
        return join

    def _report(self, fault: Fault) -> NoReturn:
        from wms_symbolic.system.shortest_paths import labels_to

        self._run.reached |= self._run.learner.learnt
        try:
            fault.error.trace = labels_to(self, fault.states)
        except WmsError:
            fault.error.trace = None
        raise fault.error from None

"""The state space of a network on BDDs, as a `TransitionSystem`.

The search and the learner do the work. This turns their relations into steps, and their faults into
errors with a trace. What `reach` does not need is imported when it is first asked for.
"""

# Where the protocol takes any set of states, this takes its own kind.
# mypy: disable-error-code="override"

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import cached_property
from math import inf
from typing import TYPE_CHECKING

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import WmsError
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Rule, State
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.learning.faults import Fault
from wms_symbolic.symbolic.turns import Turns
from wms_symbolic.system.monitor import Monitor, Overdue, Progress
from wms_symbolic.system.transition_system import (
    Composer,
    Expression,
    Graph,
    StepError,
    TransitionSystem,
    View,
)

if TYPE_CHECKING:
    from wms_symbolic.data.plans import Plan
    from wms_symbolic.language.trees.terms import Variable
    from wms_symbolic.symbolic.encoding.layout import Encoding
    from wms_symbolic.symbolic.encoding.relations import Part, Relation
    from wms_symbolic.symbolic.images.moves import Moves
    from wms_symbolic.symbolic.learning.joins import Join
    from wms_symbolic.symbolic.queries.listed_tests import ListedTest
    from wms_symbolic.symbolic.queries.ranking import Ranking
    from wms_symbolic.symbolic.search.exploration import Exploration
    from wms_symbolic.symbolic.search.labelled import Labelled
    from wms_symbolic.symbolic.trials.race import Race


class Space(TransitionSystem):
    def __init__(
        self,
        network: Network,
        engine: str = "oxidd",
        strategy: str = "auto",
        monitor: Monitor | None = None,
        aside: bool = False,
    ) -> None:
        """The monitor shows this space's progress, unless it is one `aside` of another."""
        self.network = network
        self.monitor = monitor or Monitor()
        self.meter = self.monitor.meter
        self.meter.effort = network.evaluator.interpreter.effort
        self.complete = False
        self.engine = engine
        self._turns = Turns(network, engine, strategy, self.monitor)
        self._beside: Turns | None = None
        """The search of the space that this is a `fresh` one of."""
        self._settled: Race | None = None
        self._error: StepError | None = None
        self._all: tuple[object, Moves] | None = None
        self._tests: dict[object, ListedTest] = {}
        if not aside:
            self.monitor.observe = self.progress
            self.monitor.progress = Progress(states=1)

    @property
    def empty(self) -> Bdd:
        return self._run.engine.false

    @property
    def universe(self) -> Bdd:
        return self._run.engine.true

    @property
    def initial(self) -> Bdd:
        return self._run.initial

    @property
    def reached(self) -> Bdd:
        return self._run.reached

    @property
    def encoding(self) -> Encoding:
        return self._run.encoding

    def explore(self, work: float = inf) -> bool:
        with self._searching():
            self.complete = self.complete or self._turns.proceed(work)
        return self.complete

    def found(self) -> int:
        return self._turns.found()

    def learn(self, states: Bdd) -> Bdd:
        """Slots may widen, and the result says that their new bits are 0."""
        with self._searching():
            if self.complete:
                return self.universe
            if self._beside is not None:
                run, is_whole = self._run, not self._race.has_divided
                run.partitions.takes_layers, run.learner.is_sparse = True, is_whole
                run.learner.patience = is_whole * self._beside.patience()
            return self._race.learn(states)

    def fresh(self) -> Space:
        space = Space(self.network, self.engine, monitor=self.monitor, aside=True)
        space._beside = self._turns
        return space

    def recover(self) -> None:
        """Ctrl-C can strike between any two statements.

        The states are kept, but for those of a round of learning that it struck, and the relations
        are learnt again when they are next needed.
        """
        self._settled = None
        self._turns.recover()

    def tidy(self) -> None:
        self._run.engine.tidy()

    def minus(self, states: Bdd, others: Bdd) -> Bdd:
        return self._run.engine.without(states, others)

    def count(self, states: Bdd) -> int:
        return self._run.count(states)

    def size(self, states: Bdd) -> int:
        return self._run.engine.size(states)

    def one(self, states: Bdd) -> Bdd:
        return self.encoding.holding(self.encoding.first(states))

    def states(self, states: Bdd) -> Iterator[State]:
        return self.encoding.states(states)

    def pick(self, states: Bdd) -> State:
        return self.encoding.pick(states)

    def singleton(self, state: State) -> Bdd:
        return self.encoding.singleton(state)

    def ranked(self, states: Bdd, ranks: Iterable[int]) -> Iterator[State]:
        return self._ranking.states(states, ranks)

    def values(self, expression: Expression, states: Bdd) -> dict[Value | None, Bdd]:
        from wms_symbolic.symbolic.queries.observations import Observer

        observer = Observer(self.encoding, self.monitor, expression)
        return observer.parts(expression.term, states)

    def always(self, condition: Expression) -> bool:
        """It takes no image, so the space need not be readied for queries."""
        listing = self._turns.listing
        if listing is None or listing.found() < self._turns.found():
            from wms_symbolic.symbolic.queries.observations import Observer

            run = self._turns.diagrams().race.attempt.run
            observer = Observer(run.encoding, self.monitor, condition)
            return observer.parts(condition.term, run.reached).keys() <= {True}
        from wms_symbolic.symbolic.queries.listed_tests import ListedTest

        evaluator = condition.evaluator or self.network.evaluator
        key = condition.term, evaluator
        if key not in self._tests:
            self._tests[key] = ListedTest(listing, condition, evaluator)
        return self._tests[key].holds(self.monitor)

    def solutions(
        self, guard: Expression, plan: Plan, variable: Variable, states: Bdd
    ) -> tuple[set[Value], Bdd]:
        from wms_symbolic.symbolic.queries.observations import Observer

        return Observer(self.encoding, self.monitor, guard).solutions(plan, variable, states)

    def view(self, expressions: Sequence[Expression]) -> View:
        from wms_symbolic.symbolic.queries.observations import SlotView

        return SlotView(self.encoding, expressions)

    def steps(self, rule: Rule) -> Moves:
        return self._steps(rule, self._learnt(rule, False).relations.get((), ()))

    def labelled(self, rule: Rule) -> dict[Label, Moves]:
        relations = self._learnt(rule, True).relations
        return {label: self._steps(rule, relation) for label, relation in relations.items()}

    def steps_with(self, rule: Rule, label: Label) -> Moves | None:
        from wms_symbolic.symbolic.search.labelled import columns_for

        relation = self._learnt(rule, True, columns_for(rule, label) or {}).relations.get(label)
        return None if relation is None else self._steps(rule, relation)

    def join(self, steps: Iterable[Moves]) -> Moves:
        from wms_symbolic.symbolic.encoding.relations import gathered

        return self._moves(gathered(part for one in steps for part in one.relation))

    def all_steps(self) -> Moves:
        if self._all is None or self._all[0] is not self._run.version:
            rules = self.network.repertoire.avoiding(frozenset())
            for rule in rules:  # so that they are learnt in one go
                self._labelled.join(rule, False)
            self._all = self._run.version, self.join([self.steps(rule) for rule in rules])
        return self._all[1]

    def basic_steps(self) -> Moves:
        if self._labelled.pending:
            self._run.learner.catch_up()
        relations = (join.relations.get((), ()) for join in self._run.joins.values())
        return self.join(map(self._moves, relations))

    def feedback(self, steps: Moves) -> Moves:
        from wms_symbolic.symbolic.queries.feedback import feedback

        return self._moves(feedback(steps.relation, self.encoding, self._run.tick))

    def sieve(self, steps: Moves, within: Bdd) -> Callable[[Moves], Moves]:
        from wms_symbolic.symbolic.queries.cycling import Sieve

        return Sieve(steps, within)

    def composer(self) -> Composer:
        from wms_symbolic.symbolic.queries.composing import MovesComposer

        return MovesComposer(self._run.partitions)

    def cheapest(self, states: Bdd, costs: Sequence[Mapping[int, int]]) -> State | None:
        from wms_symbolic.symbolic.queries.cheapest import cheapest

        return cheapest(self.encoding, states, costs, self._run.tick)

    def known_path(self, goal: Bdd, exact: bool) -> list[Bdd] | None:
        listing, network = self._turns.listing, self.network
        if not self.complete or not listing or listing.found() < self.meter.tuning.traced_states:
            return None
        rules = network.repertoire.avoiding(frozenset()) if exact else ()
        if any(rule.companions for rule in rules) or not {*rules} <= {*network.rules}:
            return None
        from wms_symbolic.symbolic.queries.listed_paths import listed_path

        return listed_path(listing, self.encoding, goal & self.reached, self.monitor)

    def deadlocks(self) -> Bdd:
        listing = self._turns.listing
        if listing is None:
            return super().deadlocks()  # type: ignore[return-value]
        from wms_symbolic.symbolic.packed.diagrams import Listed

        return Listed(listing.packing, list(listing.stuck), self.monitor).diagram(self.encoding)

    def count_deadlocks(self) -> int:
        listing = self._turns.listing
        return self.count(self.deadlocks()) if listing is None else len(listing.stuck)

    def transitions(self) -> int:
        from wms_symbolic.symbolic.encoding.relations import merged

        total = 0
        for parts in self._by_label().values():
            self._run.tick()
            steps, writes = merged(parts)
            width = self.encoding.width + sum([len(slot.bits) for slot in writes])
            total += self._run.engine.count(steps & self.reached, width)
        return total

    def graph(self) -> Graph:
        from wms_symbolic.symbolic.queries.numbered_graph import NumberedGraph

        return NumberedGraph(self._run, self._by_label())

    def progress(self) -> Progress:
        progress = self._turns.progress()
        return progress._replace(growing=None) if self.complete else progress

    @property
    def _race(self) -> Race:
        """The first use after the search readies it for queries, which may change the engine.

        The relations of a listed space are learnt when they are first needed.
        """
        race = self._turns.diagrams().race
        if self.complete and race is not self._settled:
            race.attempt.prepare_queries()
            run = race.attempt.run
            run.partitions.reachable = run.reached
            if run.learner.admit(run.reached):
                race.attempt.labelled.pending = True
            self._settled = race
        return race

    @property
    def _run(self) -> Exploration:
        return self._race.attempt.run

    @property
    def _labelled(self) -> Labelled:
        return self._race.attempt.labelled

    @cached_property
    def _ranking(self) -> Ranking:
        from wms_symbolic.symbolic.queries.ranking import Ranking

        return Ranking(self.encoding, self.monitor)

    def _steps(self, rule: Rule, relation: Relation) -> Moves:
        return self._moves(self._labelled.accompanied(rule, relation))

    def _moves(self, relation: Relation) -> Moves:
        from wms_symbolic.symbolic.images.moves import Moves

        return Moves(relation, self._run.partitions)

    def _by_label(self) -> dict[Label, list[Part]]:
        rules = self.network.exact_rules()
        for rule in rules:
            self._labelled.join(rule, True)
        found: dict[Label, list[Part]] = {}
        for rule in rules:
            for label, steps in self.labelled(rule).items():
                found.setdefault(label, []).extend(steps.relation)
        return found

    def _learnt(self, rule: Rule, labelled: bool, fixed: Mapping[int, Value] = {}) -> Join:
        """The rule's join, right on all learnt states."""
        join, learner = self._labelled.join(rule, labelled, fixed), self._run.learner
        self.meter.work += self.meter.tuning.image_price
        if learner.take_up(join) or self._labelled.pending:
            self._labelled.pending = True
            try:
                learner.catch_up()
            except Overdue:
                self._raise_faults()  # or the next task would be blamed for them
                raise
            self._raise_faults()
            self._labelled.pending = False
        return join

    def _raise_faults(self) -> None:
        learner = self._run.learner
        try:
            with self.monitor.allowing(inf):
                learner.raise_faults(learner.learnt)
        except Fault as fault:
            error = self._traced(fault)
            # Forget the join, or its error would fail later questions that do not need it.
            self._race.attempt.recover()
            self._learn_later(learner.learnt)
            raise error from None

    def _learn_later(self, states: Bdd) -> None:
        self._run.partitions.reachable = self.reached if self.complete else None
        self._run.learner.admit(states)
        self._labelled.pending = True

    @contextmanager
    def _searching(self) -> Iterator[None]:
        """No search gets past a step that cannot be computed, however often it is tried."""
        if self._error is not None:
            raise copy(self._error)
        try:
            yield
        except Fault as fault:
            self._error = self._traced(fault)
            raise copy(self._error) from None

    def _traced(self, fault: Fault) -> StepError:
        from wms_symbolic.system.tracing import nearest

        error = StepError(fault.error.message, fault.error.at, fault.error.hint)
        error.cause = fault.error
        self._run.reached |= self._run.learner.learnt
        with suppress(WmsError), self.monitor.allowing(inf):
            _, error.trace = nearest(self, fault.states, exact=False)
        return error

"""The part of a `Space` that runs its search, and has relations learnt as queries ask for them.

A fault of the learner becomes an error: `explore` raises a StepError for `head([])`, with a trace.
"""

# Where the protocol takes any set of states, this takes its own kind.
# mypy: disable-error-code="override"

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from math import inf
from typing import TYPE_CHECKING

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import WmsError
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Rule
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.learning.faults import Fault
from wms_symbolic.symbolic.turns import Turns
from wms_symbolic.system.census import Census
from wms_symbolic.system.monitor import Monitor, Overdue, Progress
from wms_symbolic.system.transition_system import (
    StepError,
    TransitionSystem,
)

if TYPE_CHECKING:
    from wms_symbolic.symbolic.encoding.layout import Encoding
    from wms_symbolic.symbolic.learning.joins import Join
    from wms_symbolic.symbolic.saving.snapshots import Snapshot
    from wms_symbolic.symbolic.search.exploration import Exploration
    from wms_symbolic.symbolic.search.labelled import Labelled
    from wms_symbolic.symbolic.trials.race import Race


class SearchedSpace(TransitionSystem):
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
        self._loaded_work = 0
        self.figures, self.values_met = self._turns.figures, self._turns.values_met
        places = sum(map(len, network.initial))
        self.census = Census(
            self.meter, places, self.values_met, self._count_nodes, self._turns.room
        )
        self._is_counted = False
        """The census has the values of the complete space."""
        if not aside:
            self.monitor.census = self.census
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
        if self.complete:
            self.census.close()
        return self.complete

    def found(self) -> int:
        return self._turns.found()

    def snapshot(self, share: float = 1) -> Snapshot:
        """What is found so far. It needs no `recover` first, and no limit stops it.

        Of a listing that is under way, it has only this share.
        """
        work = self._loaded_work + int(self.meter.total)
        return self._turns.snapshot(self.complete, share)._replace(work=work)

    def abandon(self) -> bool:
        """Free what a listing needs to go on, and tell whether there is one. Snapshots remain."""
        if (listing := self._turns.listing) is not None:
            listing.close()
        return listing is not None

    def restore(self, snapshot: Snapshot) -> None:
        """Start from these states. Raises Damaged if they do not fit their description."""
        self._turns.restore(snapshot)
        self.complete, self._loaded_work = snapshot.complete, snapshot.work
        self.monitor.progress = Progress(snapshot.states)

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

    def recover(self) -> None:
        """Ctrl-C can strike between any two statements.

        The states are kept, but for those of a round of learning that it struck, and the relations
        are learnt again when they are next needed.
        """
        self._settled = None
        self._turns.recover()

    def tidy(self) -> None:
        self._run.engine.tidy()

    def progress(self) -> Progress:
        progress = self._turns.progress()
        if not self._is_counted:
            self.census.see(self.figures().met(inf))
            self._is_counted = self.complete
        if self.complete or not (values := self.census.values):
            return progress
        index, variable = most = max(values, key=values.__getitem__)
        agent = self.network.agents[index]
        name = f"{agent.name}.{agent.names[variable - 1]}"
        return progress._replace(growing=(name, values[most]))

    def _count_nodes(self, work: float) -> Mapping[tuple[int, int], int]:
        """Only while the progress shows a diagram that is small enough."""
        nodes = self.monitor.progress.nodes
        return self.figures().nodes(work) if 0 < nodes * self.meter.tuning.row_price <= work else {}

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

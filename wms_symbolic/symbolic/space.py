"""The state space of a network on BDDs, as a `TransitionSystem`.

The search and the learner do the work. This turns their relations into steps, and answers queries.
What `reach` does not need is imported when it is first asked for.
"""

# Where the protocol takes any set of states, this takes its own kind.
# mypy: disable-error-code="override"

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from wms_symbolic.data.values.representation import Value
from wms_symbolic.network.labels import without
from wms_symbolic.network.parts import Label, Rule, State, Summand
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.searched_space import SearchedSpace
from wms_symbolic.system.transition_system import (
    Composer,
    Expression,
    Graph,
    LocalStates,
    View,
)

if TYPE_CHECKING:
    from wms_symbolic.data.plans import Plan
    from wms_symbolic.language.trees.terms import Variable
    from wms_symbolic.symbolic.encoding.relations import Part, Relation
    from wms_symbolic.symbolic.images.moves import Moves
    from wms_symbolic.symbolic.packed.packed_search import PackedSearch
    from wms_symbolic.symbolic.queries.listed_tests import ListedTest
    from wms_symbolic.symbolic.queries.ranking import Ranking


class Space(SearchedSpace):
    _all: tuple[object, Moves] | None = None
    """All steps, and the version of the relations that they were joined from."""

    def fresh(self) -> Space:
        space = Space(self.network, self.engine, monitor=self.monitor, aside=True)
        space._beside = self._turns
        return space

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
        if (listing := self._listing_with_paths(exact)) is None:
            return None
        from wms_symbolic.symbolic.queries.listed_paths import listed_path

        return listed_path(listing, self.encoding, goal & self.reached, self.monitor)

    def known_deadlock(self, exact: bool) -> list[State] | None:
        if (listing := self._listing_with_paths(exact)) is None:
            return None
        return list(map(listing.packing.unpack, listing.path(listing.stuck)))

    def readying_work(self) -> int:
        is_due = self._turns.is_only_listed and self.found() >= self.meter.tuning.traced_states
        return self.found() * is_due

    def used(self, summands: Collection[Summand]) -> set[Summand]:
        """The listing knows. Learning knows only what a port could do if its partners agreed."""
        turns = self._turns
        if turns.listing is not None and turns.listing.doubted:
            from wms_symbolic.symbolic.queries.listed_uses import credit_doubted

            credit_doubted(turns.listing, self.network, self.monitor)
        found = turns.used.intersection(summands)
        is_known = self.complete and turns.listing is not None and turns.listing.knows_uses
        if len(found) == len(summands) or is_known:
            return found
        if (search := turns.diagrams() if self.complete else turns.rival) is None:
            return found
        from wms_symbolic.symbolic.queries.learnt_uses import used_summands

        run, is_behind = search.race.attempt.run, search.race.attempt.labelled.pending
        if self.complete and (is_behind or run.reached & run.learner.learnt != run.reached):
            for rule in self.network.rules:
                self._learnt(rule, False)
            run = self._run
        return found | used_summands(run, set(summands) - found)

    def local_states(self, agents: Collection[int]) -> Mapping[int, LocalStates]:
        if (listing := self._turns.listing) is not None:
            from wms_symbolic.symbolic.queries.listed_uses import ListedLocals

            return {a: ListedLocals(listing, self.network, a, self.monitor) for a in agents}
        from wms_symbolic.symbolic.queries.learnt_uses import local_states

        return local_states(self._turns.diagrams().race.attempt.run, agents)

    def deadlocks(self) -> Bdd:
        listing = self._turns.listing
        if listing is None:
            return super().deadlocks()  # type: ignore[return-value]
        from wms_symbolic.symbolic.packed.diagrams import Listed

        return Listed(listing.packing, list(listing.stuck), self.monitor).diagram(self.encoding)

    def count_deadlocks(self) -> int:
        listing = self._turns.listing
        return self.count(self.deadlocks()) if listing is None else len(listing.stuck)

    def transitions(self, hidden: frozenset[str] = frozenset()) -> int:
        from wms_symbolic.symbolic.encoding.relations import merged

        total = 0
        for parts in self._by_label(hidden).values():
            self._run.tick()
            steps, writes = merged(parts)
            width = self.encoding.width + sum([len(slot.bits) for slot in writes])
            total += self._run.engine.count(steps & self.reached, width)
        return total

    def graph(self, hidden: frozenset[str] = frozenset()) -> Graph:
        from wms_symbolic.symbolic.queries.numbered_graph import NumberedGraph

        return NumberedGraph(self._run, self._by_label(hidden))

    @cached_property
    def _tests(self) -> dict[object, ListedTest]:
        return {}

    @cached_property
    def _ranking(self) -> Ranking:
        from wms_symbolic.symbolic.queries.ranking import Ranking

        return Ranking(self.encoding, self.monitor)

    def _listing_with_paths(self, exact: bool) -> PackedSearch | None:
        """If its paths are shortest ones, and it is too large to learn its steps for a trace."""
        listing, network = self._turns.listing, self.network
        if not self.complete or not listing or listing.found() < self.meter.tuning.traced_states:
            return None
        rules = network.repertoire.avoiding(frozenset()) if exact else ()
        is_basic = not any(rule.companions for rule in rules) and {*rules} <= {*network.rules}
        return listing if is_basic else None

    def _steps(self, rule: Rule, relation: Relation) -> Moves:
        return self._moves(self._labelled.accompanied(rule, relation))

    def _moves(self, relation: Relation) -> Moves:
        from wms_symbolic.symbolic.images.moves import Moves

        return Moves(relation, self._run.partitions)

    def _by_label(self, hidden: frozenset[str]) -> dict[Label, list[Part]]:
        """The data of a rule whose actions are all hidden is not learnt."""
        rules = self.network.exact_rules()
        is_seen = {rule: any(s.name not in hidden for s, _ in rule.actions) for rule in rules}
        for rule in rules:
            self._labelled.join(rule, is_seen[rule])
        found: dict[Label, list[Part]] = {}
        for rule in rules:
            labelled = self.labelled(rule) if is_seen[rule] else {(): self.steps(rule)}
            for label, steps in labelled.items():
                found.setdefault(without(label, hidden), []).extend(steps.relation)
        return {label: parts for label, parts in found.items() if parts}

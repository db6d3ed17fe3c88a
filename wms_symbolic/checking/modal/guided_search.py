"""Explores only what one formula asks about, in a model that cannot be explored as a whole.

After each game that leaves the formula open, the space gains the first of these that the game
wants: instances of rules for the values that the formula names; more states; or some values for
an open input.
"""

from collections.abc import Iterable
from math import inf
from typing import NamedTuple

from wms_symbolic.checking.arenas.arena import Arena, Layers
from wms_symbolic.checking.arenas.holes import Holes
from wms_symbolic.checking.game.estimates import Estimate
from wms_symbolic.checking.game.instantiation import Game
from wms_symbolic.checking.game.missing_steps import Gap
from wms_symbolic.checking.game.vertices import Vertex
from wms_symbolic.checking.modal.input_samples import sample_inputs
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.network.parts import Rule
from wms_symbolic.network.rules.instances import Given
from wms_symbolic.system.tracing import nearest
from wms_symbolic.system.transition_system import PartialSystem, Restart, States, union


class _Extent(NamedTuple):
    layers: int
    local_states: int
    states: int


class GuidedSearch:
    """`fault` is the error of the model that made this necessary."""

    def __init__(self, space: PartialSystem, fault: EvaluationError) -> None:
        self._space = space
        self._tuning = space.monitor.meter.tuning
        self._fault = fault
        self._start()

    def _start(self) -> None:
        space = self._space
        space.instances.clear()
        self._layers = Layers(space)
        self._next = space.initial
        self._nodes = self._work = self._samplings = 0
        self._is_plain = True
        """Whether no hole was met yet."""
        self._limit: _Extent | None = None
        self._has_new_rules = False

    def arena(self) -> Arena:
        """The first, or the one that was prepared. It voids those before it."""
        while True:
            try:
                self._extend()
            except Restart:
                self._start()
            else:
                return self._layers.arena(inf, Holes(self._space, self._layers.inner))

    def prepare(self, estimate: Estimate) -> bool:
        """Choose what the next arena gains, and tell whether there is anything."""
        space, game = self._space, estimate.game
        decided = estimate.truth() is not None
        gaps = [] if decided else self._wanted(game, estimate.vertices)
        assert game.arena.holes is not None
        if gaps and self._add([*game.arena.holes.wanted, *[(g.rule, g.given) for g in gaps]]):
            return True
        doubts = [] if decided else estimate.doubts()
        asked = self._asked(estimate)
        if asked != space.empty and not ((doubts or decided) and self._is_exhausted()):
            # Up to the first hole, all is explored: no look at a neighbourhood can then know more.
            self._next = self._layers.frontier if self._is_plain else asked
            return not self._is_plain or self._nodes < self._tuning.approach_nodes
        return self._sample(self._wanted(game, doubts))

    def prepare_labels(self, arena: Arena) -> bool:
        """The same, if the label of a step of a trace is unknown."""
        assert arena.holes is not None
        shapes = dict.fromkeys(rule.shape for rule in self._space.instances.avoiding(frozenset()))
        rules = (rule for shape in shapes for rule in self._space.instances.having(shape))
        gaps = (Gap(rule, rule.given, arena.holes.of(rule, True)) for rule in rules)
        return self._sample([gap for gap in gaps if gap.states != arena.empty])

    def obstacle(self, estimate: Estimate) -> InputError:
        """Why the formula stays open."""
        game = estimate.game
        for vertex in estimate.doubts()[:1]:
            for gap in self._wanted(game, [vertex]):
                return self._error(gap, gap.states & vertex.wanted)
            return estimate.obstacle()
        return self._fault if self._asked(estimate) != self._space.empty else estimate.obstacle()

    def _asked(self, estimate: Estimate) -> States:
        """The states whose steps the game wants, and that are not learnt."""
        undone = (self._space.minus(vertex.wanted, vertex.done) for vertex in estimate.vertices)
        return self._layers.frontier & union(self._space, undone)

    def _wanted(self, game: Game, vertices: Iterable[Vertex]) -> list[Gap]:
        empty = self._space.empty
        return [g for v in vertices for g in game.gaps.get(v, ()) if g.states & v.wanted != empty]

    def _add(self, wanted: Iterable[tuple[Rule, Given]]) -> bool:
        instances = self._space.instances
        new = [pair for pair in dict.fromkeys(wanted) if instances.find(*pair) is None]
        work = self._work + 100 + len(instances) + len(new)
        if not new or work > self._tuning.instance_work:
            return False
        for rule, given in new:
            instances.add(rule, given)
        self._work, self._has_new_rules, self._is_plain = work, True, False
        return True

    def _sample(self, gaps: list[Gap]) -> bool:
        """Instances are made of the rules for one shape, whose companions are all silent."""
        if self._samplings == self._tuning.input_samplings:
            return False
        self._samplings += 1
        self._limit = None
        space, general = self._space, self._space.instances.general
        return self._add(
            (rule, given)
            for gap in gaps
            for rule in general.having(gap.rule.shape)
            if (rule.ports, rule.columns) == (gap.rule.ports, gap.rule.columns)
            for given in sample_inputs(space, rule, gap.given, gap.states)
        )

    def _is_exhausted(self) -> bool:
        space, inner = self._space, self._layers.inner
        now = _Extent(self._layers.count, space.count_locals(inner), space.count(inner))
        self._limit = self._limit or _Extent(
            now.layers + self._tuning.spare_layers,
            now.local_states + self._tuning.spare_local_states,
            now.states + self._tuning.spare_states,
        )
        return any(used >= most for used, most in zip(now, self._limit, strict=True))

    def _extend(self) -> None:
        """Learn the chosen states, and go on from those until there are about twice as many."""
        space = self._space
        if self._has_new_rules:
            self._has_new_rules = False
            self._learn(self._layers.inner)
            return
        known = space.count(self._layers.inner)
        most = max(2 * known, self._tuning.few_values)
        if self._limit is not None and known < self._limit.states:
            most = min(most, self._limit.states)
        layer, was_plain = self._next, self._is_plain
        while True:
            layer = self._learn(layer)
            if layer == space.empty or space.count(self._layers.inner | layer) > most:
                return
            if was_plain and (not self._is_plain or self._nodes >= self._tuning.approach_nodes):
                return

    def _learn(self, states: States) -> States:
        found = self._layers.add(states)
        if self._is_plain:
            self._nodes += self._space.size(self._layers.inner)
            self._is_plain = not self._space.has_holes(self._layers.last)
        return found

    def _error(self, gap: Gap, states: States) -> InputError:
        """That of the model in the nearest of these states."""
        space = self._space
        instance = space.instances.find(gap.rule, gap.given)
        if instance is None:
            return Undecided(
                "cannot decide the formula: it asks about too many values of this input "
                f"({len(space.instances):,} so far)",
                self._fault.at,
                "ask about fewer values, or bound the input with a guard",
            )
        state, trace = nearest(space, states, exact=True)
        try:
            for rule in (instance, *[rule for group in instance.companions for rule in group]):
                list(space.stepper.steps_by(state, rule, alone=True))
        except EvaluationError as error:
            error.trace = trace
            return error
        return self._fault

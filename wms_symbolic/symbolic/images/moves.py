"""Computes successors and predecessors of sets of states, under the union of some groups."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from math import inf

from wms_symbolic.graphs import grouped
from wms_symbolic.symbolic.bdd.engine import Bdd, Engine, union
from wms_symbolic.symbolic.encoding.relations import Relation
from wms_symbolic.symbolic.images.bounding import bounded, small_bound
from wms_symbolic.symbolic.images.chaining import Chaining, one_pass
from wms_symbolic.symbolic.images.groups import Group, Growing, Partitions
from wms_symbolic.symbolic.images.merging import fewest
from wms_symbolic.symbolic.images.ranks import rising
from wms_symbolic.symbolic.images.saturation import Saturation, advantage


@dataclass(frozen=True)
class Moves:
    """A relation as the protocol's `Steps`. It is partitioned when an image is first asked for."""

    relation: Relation
    partitions: Partitions = field(compare=False)

    @cached_property
    def _engine(self) -> Engine:
        return self.partitions.encoding.engine

    @cached_property
    def groups(self) -> list[Group]:
        return self._grouped(self.relation)

    def _grouped(self, relation: Relation) -> list[Group]:
        parts = (part for part in relation if part.steps != self._engine.false)
        members = grouped(parts, lambda part: self.partitions.key(part.writes))
        return [group for alike in members.values() for group in self.partitions.groups(alike)]

    def post(self, states: Bdd) -> Bdd:
        return union(self._engine.false, self._images(self._onwards, states))

    def pre(self, states: Bdd, within: Bdd) -> Bdd:
        return union(self._engine.false, (i & within for i in self._images(self._back, states)))

    @cached_property
    def _onwards(self) -> list[Group]:
        return self._fewest(self.groups)

    @cached_property
    def _back(self) -> list[Group]:
        return self._fewest(self._reversed)

    def _fewest(self, groups: list[Group]) -> list[Group]:
        if len(groups) < 2:
            return groups
        own = self.partitions
        return [
            *map(own.group, fewest((g.part for g in groups), self._engine, own.meter, own.tick))
        ]

    def _images(self, groups: list[Group], states: Bdd) -> Iterator[Bdd]:
        self.partitions.charge(groups, states)
        for group in groups:
            self.partitions.tick()
            yield group.post(states)

    def enabled(self, within: Bdd) -> Bdd:
        """Each group costs a walk down to its level, so many local ones are merged first."""
        stuck, is_many = within, len(self.groups) >= self.partitions.meter.tuning.many_groups
        for group in self._onwards if is_many and self._saturates else self.groups:
            self.partitions.tick()
            stuck &= ~group.domain
        return within & ~stuck

    def forward(self, states: Bdd, within: Bdd) -> Bdd:
        return self._closure(states, within, True)

    def backward(self, states: Bdd, within: Bdd) -> Bdd:
        return self._closure(states, within, False)

    def _closure(self, states: Bdd, within: Bdd, forwards: bool) -> Bdd:
        if states in (self._engine.false, within):
            return states
        meter, key = self.partitions.meter, (states, within, forwards)
        start, progress = meter.work, self._progress.get(key) or _Progress(states)
        try:
            if not progress.is_final:
                progress.reached = self._close(progress, within, forwards)
                progress.is_final = True
            return progress.reached
        finally:
            if meter.deadline < inf and meter.work >= start + meter.tuning.kept_closure_work:
                self._progress[key] = progress

    @cached_property
    def _progress(self) -> dict[tuple[Bdd, Bdd, bool], "_Progress"]:
        """The costly closures of tasks that may be cut short, and would then ask for them again."""
        return {}

    def _close(self, progress: Growing, within: Bdd, forwards: bool) -> Bdd:
        states = progress.reached
        if self._is_small:
            groups = self._onwards if forwards else self._back
        elif self._stages:
            stages = self._stages if forwards else self._reversed_stages
            return _Closure([], within, self.partitions).swept(progress, stages)
        else:
            groups = self.groups if forwards else self._reversed
        if not self._saturates:
            return self._chained(groups, progress, within, forwards and not self._is_small)
        saturation = Saturation(self.partitions, groups)
        if within == self._engine.true:
            return deque(saturation.closing(states), maxlen=1)[0]
        meter, sources, found = self.partitions.meter, None, states
        start, wait = meter.work, meter.tuning.rank_work_per_node * self._engine.size(within)
        for found in saturation.closing(states, within):
            progress.reached = found
            if sources is None and meter.work >= start + wait:
                sources = self._sources(groups, states, within, max(wait, meter.tuning.look_work))
            if sources is not None and self._engine.without(sources, found) == self._engine.false:
                meter.decide("end a closure early: it has all states that no step rises to")
                return states | within
        return found

    def _chained(
        self, groups: list[Group], progress: Growing, within: Bdd, may_search: bool
    ) -> Bdd:
        """The search takes over once it is worth its start, if the bound is a small condition."""
        own, closure = self.partitions, _Closure(groups, within, self.partitions)
        states, end = progress.reached, own.meter.work + own.meter.tuning.plain_closure_work
        for _ in closure.fixpoint(progress):
            own.tick()
            if may_search and own.meter.work >= end:
                may_search = False
                if own.search and (bound := small_bound(own, within)) is not None:
                    own.meter.decide("go on with a closure by chaining with priorities")
                    entered = self.post(self._engine.without(states, bound))
                    start = (progress.reached | entered) & bound
                    own.search([bounded(own, g, bound) for g in groups], start, progress)
                    break
        return progress.reached

    def _sources(self, groups: list[Group], states: Bdd, within: Bdd, work: int) -> Bdd:
        """Or all of `within`, if they prove costly.

        Where a hub names the agent that has just moved, they double with each agent. So groups that
        share a hub are not merged, since nothing could stop their one image.
        """
        own, engine, sources, known = self.partitions, self._engine, within, states | within
        meter, upwards = own.meter, Moves((*rising(own, groups, states, within, work),), own)
        writers = Counter([slot for group in groups for slot in group.part.writes])
        if max(writers.values(), default=0) <= meter.tuning.rank_writers:
            return engine.without(within, upwards.post(known))
        most = meter.tuning.rank_growth * (engine.size(within) + meter.tuning.spare_nodes)
        end = meter.work + meter.tuning.rank_growth * work
        for group in upwards.groups:
            own.tick()
            sources = engine.without(sources, group.post(known))
            if engine.size(sources) > most or meter.work > end:
                return within
        return sources

    @cached_property
    def _is_small(self) -> bool:
        """With few states no layer is large, and the fewest images are the quickest closure."""
        own = self.partitions
        if own.reachable is None or len(self.groups) < 2 or self._saturates:
            return False
        return self._engine.count(own.reachable, own.encoding.width) <= own.meter.tuning.few_states

    @cached_property
    def _stages(self) -> list[list[Group]]:
        return [*map(self._grouped, self.partitions.stages(self.relation))]

    @cached_property
    def _reversed_stages(self) -> list[list[Group]]:
        return [[self.partitions.backwards(g, True) for g in stage] for stage in self._stages]

    @cached_property
    def _saturates(self) -> bool:
        return advantage(self.partitions, self.groups) is not None

    @cached_property
    def _reversed(self) -> list[Group]:
        """Saturation cuts off junk as it comes, and has too many groups for a projection each."""
        return [self.partitions.backwards(group, not self._saturates) for group in self.groups]


@dataclass
class _Progress:
    reached: Bdd
    is_final: bool = False


class _Closure(Chaining[Group]):
    def __init__(self, groups: list[Group], within: Bdd, partitions: Partitions) -> None:
        super().__init__(partitions.encoding.engine)
        self.applied = dict.fromkeys(groups, self._engine.false)
        self._within = within
        self._tick = partitions.tick

    def swept(self, growing: Growing, stages: list[list[Group]]) -> Bdd:
        """Each stage but the first comes to its fixpoint in turn, together with the first."""
        swept = None
        while swept != growing.reached:
            swept = growing.reached
            for stage in stages[1:] or [[]]:
                groups, before = [(group, group) for group in stages[0] + stage], None
                while before != growing.reached:
                    before = growing.reached
                    for _ in one_pass(growing, groups, self.applied, self._within):
                        self._tick()
        return growing.reached

    def priorities(self) -> Iterable[Group]:
        return self.applied

    def image(self, key: Group, states: Bdd) -> Bdd:
        return key.post(states) & self._within

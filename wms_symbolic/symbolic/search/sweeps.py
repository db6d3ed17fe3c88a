"""Searches one element of a hub's table at a time, where most steps touch just one.

With jobs 0 and 1, a *sweep* brings the steps on job 0 to their fixpoint, then those on job 1, and
then those on several jobs. Steps that touch no job take part each time. Agents end up where they
began, so after each element the set is nearly a product again, and its diagram is small.
"""

from collections.abc import Generator, Iterator

from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.slots import Block
from wms_symbolic.symbolic.images.chaining import one_pass
from wms_symbolic.symbolic.images.groups import GroupKey
from wms_symbolic.symbolic.search.exploration import Exploration


class Sweeps:
    def __init__(self, run: Exploration) -> None:
        self._run = run
        self._applied: dict[GroupKey, Bdd] = {}
        """Per group, the states to which it was last applied."""
        self._stages: dict[Block | None, list[GroupKey]] = {}
        self._learnt = run.engine.false
        self._due = 0.0

    def steps(self) -> Generator[None, None, bool]:
        """Gives False, and leaves the rest undone, if too many steps touch several elements."""
        run = self._run
        self._learn()
        while True:
            if all(self._applied.get(key) == run.reached for key in run.groups):
                if self._learnt == run.reached:
                    return True
                self._learn()
            for index in list(self._stages):
                if not self._suits():
                    return False
                yield from self._close(index)

    def _suits(self) -> bool:
        meter, narrow, wide = self._run.meter, self._run.indexer.narrow, self._run.indexer.wide
        if self._run.indexer.suits(meter.tuning):
            return True
        meter.decide(
            f"stop sweeping: {len(wide):,} rules touch several elements, and {len(narrow):,} one"
        )
        return False

    def _close(self, index: Block | None) -> Iterator[None]:
        run, applied = self._run, self._applied
        before = None
        while before != run.reached:
            before = run.reached
            groups = ((key, run.groups[key]) for key in self._stages.get(index, ()))
            yield from one_pass(run, groups, applied)
            if before == run.reached != self._learnt and run.meter.work >= self._due:
                self._learn()
                before = None

    def _learn(self) -> None:
        run, start = self._run, self._run.meter.work
        run.round += 1
        run.learn(run.reached)
        self._learnt = run.reached
        changed = run.regroup()
        for key in changed:
            self._applied.pop(key, None)
        self._due = run.meter.work + run.meter.tuning.images_per_learning * (run.meter.work - start)
        stages: dict[Block | None, list[GroupKey]] = {None: []}
        apart = []
        indexed = {slot.block for slot in run.encoding.slots if run.indexer.is_indexed(slot)}
        for key in run.groups:
            if key[0] in run.indexes:
                stages.setdefault(run.indexes[key[0]], []).append(key)
            elif not indexed.isdisjoint(run.footprint(key).reads):
                stages.setdefault(None, []).append(key)
            else:
                apart.append(key)
        order = sorted(stages, key=lambda index: index or ())
        self._stages = {index: apart + stages[index] for index in order}

"""The states that a search had found at one moment, in a space that never changes.

A search changes its encoding and its engine as it goes, which would void a user's sets. So those
live here, in a copy. It learns no step, and leaves traces to a second copy that may grow.
"""

from functools import cached_property

from wms_symbolic.network.parts import Step
from wms_symbolic.symbolic.bdd.engine import Bdd, copy
from wms_symbolic.symbolic.encoding.slots import bits_of, cube_of
from wms_symbolic.symbolic.saving.snapshots import Snapshot
from wms_symbolic.symbolic.space import Space
from wms_symbolic.system.paths.routes import Arcs, Path
from wms_symbolic.system.paths.shortest_paths import shortest
from wms_symbolic.system.tracing import AnyStep, replayed


class FoundSpace(Space):
    """It counts as complete, so that nothing explores it. Only its sets and `trace` are of use."""

    def restore(self, snapshot: Snapshot) -> None:
        listing, diagram = snapshot.listing, snapshot.diagram
        is_listed = listing is not None and len(listing.states) == snapshot.states
        super().restore(
            Snapshot(True, listing if is_listed else None, None if is_listed else diagram)
        )

    def recover(self) -> None:
        self.__dict__.pop("_tracer", None)
        super().recover()

    def trace(self, target: Bdd) -> tuple[Step, ...]:
        """Into a set that is not empty. No shorter one stays among these states."""
        if self._turns.listing is not None:
            from wms_symbolic.symbolic.queries.listed_paths import listed_path

            states = listed_path(self._turns.listing, self.encoding, target, self.monitor)
            routes = [AnyStep(self, exact=False)] * (len(states) - 1)
            return replayed(self, Path([*states], [*routes], [None] * len(states)))
        tracer = self._tracer
        cells = zip(self.encoding.cells, tracer.bits, strict=True)
        numbers = {
            old: new for cell, own in cells for old, new in zip(cell.slot.bits, own, strict=True)
        }
        return tracer.trace(copy(target, self.encoding.engine, tracer.encoding.engine, numbers))

    @cached_property
    def _tracer(self) -> "_Tracer":
        tracer = _Tracer(self.network, self.engine, "bfs", self.monitor, aside=True)
        tracer.restore(self.snapshot()._replace(complete=False))
        return tracer


class _Tracer(Space):
    def restore(self, snapshot: Snapshot) -> None:
        super().restore(snapshot)
        self._run.learner.may_split = False
        self.bits = [cell.slot.bits for cell in self.encoding.cells]
        """Those that each cell had before any learning."""

    @property
    def _zeros(self) -> Bdd:
        """The bits that have come since are 0."""
        old = {bit for bits in self.bits for bit in bits}
        new = [bit for bit in bits_of(self.encoding.slots) if bit not in old]
        return cube_of(self.encoding.engine, new, False)

    def trace(self, target: Bdd) -> tuple[Step, ...]:
        """A search may have leapt over states. Those are added until there is a path."""
        while True:
            self.learn(self.reached)
            target &= self._zeros
            route = AnyStep(self, exact=False)
            arcs: Arcs[None] = {None: [(route, None)]}
            path = shortest(self, arcs, {None: self.reached}, {None: self.initial}, {None: target})
            if path is not None:
                return replayed(self, path)
            self._run.reached |= self.basic_steps().post(self.reached)

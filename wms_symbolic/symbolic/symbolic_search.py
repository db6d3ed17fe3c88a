"""The search on BDDs, as one of those that take turns. It can also start from listed states."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from wms_symbolic.data.values.representation import Value
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.encoding.order import keepers, variable_order
from wms_symbolic.symbolic.encoding.slots import Owner
from wms_symbolic.symbolic.learning.cell_advice import Split, Splitter
from wms_symbolic.symbolic.packed.packing import Packing
from wms_symbolic.symbolic.search.attempt import Setting
from wms_symbolic.symbolic.search.sifting import sift
from wms_symbolic.symbolic.search.strategies import STRATEGIES
from wms_symbolic.symbolic.trials.race import Race
from wms_symbolic.system.monitor import Monitor, Progress

if TYPE_CHECKING:
    from wms_symbolic.symbolic.saving.snapshots import SavedDiagram, Snapshot


def _first_order(network: Network, monitor: Monitor) -> tuple[list[Owner], frozenset[Owner]]:
    """An agent in all meetings is a hub, however few its partners, if they have side tables."""
    order, hubs = variable_order(network)
    for keeper in () if hubs else keepers(network):
        from wms_symbolic.symbolic.search.walking.hub_walk import has_side_tables

        if has_side_tables(network, keeper, monitor):
            return variable_order(network, keeper=keeper)
    return order, hubs


class SymbolicSearch:
    def __init__(
        self,
        network: Network,
        engine: str,
        strategy: str,
        monitor: Monitor,
        saved: Snapshot | None = None,
    ) -> None:
        self._monitor = monitor
        self._meter = monitor.meter
        self.work = 0
        if saved is not None and (diagram := saved.diagram) is not None:
            from wms_symbolic.symbolic.saving.saved_diagrams import restore_diagram

            setting = Setting(network, engine, STRATEGIES[strategy], diagram.choices.hubs, monitor)
            self.race = restore_diagram(diagram, setting, saved.complete)
            self.work = diagram.choices.work
            return
        order, hubs = _first_order(network, monitor)
        names = ", ".join(network.agents[agent].name for agent in sorted({a for a, _ in hubs}))
        self._meter.decide(
            f"order {len(order):,} places by {len(network.rules):,} rules, "
            f"with {'the hubs of ' + names if hubs else 'no hub'} on top"
        )
        self.race = Race(Setting(network, engine, STRATEGIES[strategy], hubs, monitor), order)

    @property
    def has_cells(self) -> bool:
        return bool(self.race.attempt.split)

    def found(self) -> int:
        return self.race.attempt.run.found()

    def advance(self, end: float, limit: float) -> bool:
        """Learning is cut short only far past `limit`, since the strategy then starts anew."""
        meter = self._meter
        start = meter.work - self.work
        stop, deadline = start + limit, start + 2 * limit + meter.tuning.learning_grace
        try:
            while not self.race.proceed(min(end - meter.total, stop - meter.work), deadline):
                if meter.total >= end or meter.work >= stop:
                    return False
        finally:
            self.work = meter.work - start
        return True

    def progress(self) -> Progress:
        run = self.race.attempt.run
        return Progress(self.found(), run.engine.size(run.reached), run.round)

    def recover(self) -> None:
        self.race.attempt.recover()

    def snapshot(self) -> SavedDiagram:
        from wms_symbolic.symbolic.saving.saved_diagrams import take_diagram

        return take_diagram(self.race, self.work)

    def adopt(self, packing: Packing, states: Sequence[int]) -> None:
        """Before any search, take these for the reached states, in cells and an order that suit."""
        from wms_symbolic.symbolic.packed.diagrams import Listed

        listed, tuning = Listed(packing, states, self._monitor), self._meter.tuning
        values = listed.values()
        least, most = tuning.listed_split_values
        many = min(max(least, len(states) * tuning.listed_split_share), most)
        while (split := self._number(values, many)) is not None:
            self.race.commit(split)
        attempt = self.race.attempt
        run = attempt.run
        if len(states) >= 10 * tuning.sample_states:
            sample = Listed(packing, states[: tuning.sample_states], self._monitor)
            nodes = run.engine.size(first := sample.diagram(run.encoding))
            if nodes >= tuning.sample_nodes:
                sift(run, first, nodes, f"for {len(states):,} listed states")
        run.reached = listed.diagram(run.encoding)
        attempt.recover()

    def _number(self, values: Mapping[Owner, Sequence[Value]], many: float) -> Split | None:
        """Number the values, and tell which variables with so `many` had better be in cells."""
        encoding = self.race.attempt.run.encoding
        for owner, own in values.items():
            for value in own:
                self._monitor.check()
                encoding.place(owner).number(value)
        splitter = Splitter(encoding, self._meter)
        try:
            for owner, own in values.items():
                if len(own) >= many:
                    splitter.judge(encoding.place(owner))
        except Split as split:
            return split.with_traceback(None)
        encoding.settle()
        return None

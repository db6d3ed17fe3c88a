"""A model's packed states as the nodes of a `WeakGraph`, on the tables of the listing.

init a . tau . delta;      steps(0) = ([], [("a", 1)]),   steps(1) = ([4], [])
"""

from collections.abc import Sequence

from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.parts import Rule, State
from wms_symbolic.network.weak_rules import WeakRules
from wms_symbolic.symbolic.packed.hasty_programs import HastyPrograms
from wms_symbolic.symbolic.packed.labelled_joins import LabelledJoins
from wms_symbolic.symbolic.packed.packed_programs import PackedPrograms
from wms_symbolic.symbolic.packed.packing import Packing
from wms_symbolic.symbolic.packed.step_tables import StepTables
from wms_symbolic.system.meter import Meter
from wms_symbolic.system.weak_graphs import WeakGraph, WeakSteps

_LOOKS_PER_UNIT = 4  # switches and steps, which outweigh the `pair_price` if agents are many


class PackedGraph(WeakGraph):
    def __init__(self, weak: WeakRules, visible: Sequence[Rule], hasty: bool, meter: Meter) -> None:
        network = weak.network
        self._packing = packing = Packing(network)
        programs = PackedPrograms(network, packing, meter)
        if hasty and (faster := HastyPrograms(weak, packing, meter)).has_haste:
            programs = faster
        self._joins = LabelledJoins(weak, visible, programs, meter)
        self._tables = StepTables(network, self._joins, meter)
        self._get, self._label = self._joins.tables.get, self._joins.label
        self._meter = meter
        self._expanded = 0

    def steps(self, node: int) -> WeakSteps:
        """The look-ups are those of the listing, and inline for the same reason."""
        steps: list[int] = []
        try:
            for switch in self._tables.switches:
                own, tables = switch.known.get(node & switch.mask) or self._get(switch, node)
                if own:
                    steps += own
                for table in tables:
                    found = table.known.get(node & table.mask)
                    steps += self._get(table, node) if found is None else found
        except EvaluationError:
            steps = self._joins.judged(node)
        self._meter.work += (len(self._tables.switches) + len(steps)) // _LOOKS_PER_UNIT
        self._expanded += 1
        if self._expanded >= self._tables.next_look:
            self._tables.look(self._expanded)
        silent, visible, label = [], [], self._label
        for step in steps:
            target = node + step
            if code := target & label.mask:
                visible.append((label.values[code], target - code))
            else:
                silent.append(target)
        return silent, visible  # type: ignore[return-value]

    def steps_by(self, node: int, rule: Rule) -> list[tuple[str, int]]:
        targets = [node + step for step in self._joins.judged(node, rule)]
        mask, texts = self._label.mask, self._label.values
        return [(str(texts[target & mask]), target & ~mask) for target in targets]

    def state(self, node: int) -> State:
        return self._packing.unpack(node)

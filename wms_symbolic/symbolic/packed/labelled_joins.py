"""Joins whose steps tell what an observer sees of them.

The label is one more field, which is 0 in every state. A visible step puts its text there:

    state + step   =   the next state + the code of "run(1)"
"""

from collections.abc import Sequence
from functools import cache

from wms_symbolic.network.parts import Rule
from wms_symbolic.network.programs.summand_programs import Row
from wms_symbolic.network.weak_rules import SILENT, WeakRules
from wms_symbolic.symbolic.packed.packed_joins import Labeller, PackedJoins
from wms_symbolic.symbolic.packed.packed_programs import PackedPrograms
from wms_symbolic.symbolic.packed.packing import Field
from wms_symbolic.system.meter import Meter


class LabelledJoins(PackedJoins):
    def __init__(
        self, weak: WeakRules, visible: Sequence[Rule], programs: PackedPrograms, meter: Meter
    ) -> None:
        """It has the silent rules, and these `visible` ones."""
        super().__init__(weak.network, programs, meter)
        self._weak = weak
        self.rules = [*weak.silent, *visible]
        self.label = Field(programs.packing, SILENT)

    def is_labelled(self, rule: Rule) -> bool:
        return bool(self._weak.names(rule))

    def judged(self, state: int, rule: Rule | None = None) -> list[int]:
        if rule is None:
            return [step for each in self.rules for step in self.judged(state, each)]
        if not self.is_labelled(rule):
            return super().judged(state, rule)
        self._meter.work += self._meter.tuning.search_price
        pack, code, text = self._packing.pack, self.label.number, self._weak.text
        steps = self._stepper.steps_by(self._packing.unpack(state), rule)
        return [pack(step.target) - state + code(text(step.label)) for step in steps]

    def _labeller(self, rule: Rule, place: dict[int, int]) -> Labeller | None:
        if not self.is_labelled(rule):
            return None
        actions = [(signature, [place[c] for c in columns]) for signature, columns in rule.actions]

        @cache
        def code(outputs: Row) -> int:
            self._meter.work += self._meter.tuning.packed_table_price
            label = tuple([(s, tuple([outputs[at] for at in own])) for s, own in actions])
            return self.label.number(self._weak.text(label))

        return code

"""Lets an agent take its own silent steps at once, with the step that comes before them.

    P = a . tau . tau . b . P          has two local states, not four

This is done only at control points where the agent has no other step. No partner can then tell
whether it has moved, so the weak traces stay the same.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.programs.summand_programs import Program, Query
from wms_symbolic.network.weak_rules import WeakRules
from wms_symbolic.symbolic.packed.lookups import Table, Tables
from wms_symbolic.symbolic.packed.packed_programs import PackedProgram, PackedPrograms
from wms_symbolic.symbolic.packed.packing import Field, Packing
from wms_symbolic.system.meter import Meter

_MOST_SUMMANDS = 4  # at a point; more seldom leave no choice, and are dear to try


class HastyPrograms(PackedPrograms):
    def __init__(self, weak: WeakRules, packing: Packing, meter: Meter) -> None:
        network = weak.network
        super().__init__(network, packing, meter)
        self._plain = PackedPrograms(network, packing, meter)
        self._meter = meter
        self._tables = Tables(meter)
        self._exits: dict[int, Table[int]] = {}
        self._made: dict[Program, PackedProgram] = {}
        self._own: dict[tuple[int, object], list[tuple[Query, Program]]] = {}
        """The programs at each agent's points where it can only step silently and alone."""
        local = dict.fromkeys(r for r in weak.silent if len(r.ports) == 1 and not r.apart)
        ports = {p for r in (*weak.silent, *weak.visible) if r not in local for p in r.ports}
        shared = {(port.agent, summand.source) for port in ports for summand in port.summands}
        for rule in local:
            (port,) = rule.ports
            if any((port.agent, summand.source) not in shared for summand in port.summands):
                query = network.stages(rule, False)[0].query
                for program in query.programs:
                    if (at := (port.agent, program.summand.source)) not in shared:
                        self._own.setdefault(at, []).append((query, program))
        self._own = {at: own for at, own in self._own.items() if len(own) <= _MOST_SUMMANDS}

    @property
    def has_haste(self) -> bool:
        return bool(self._own)

    def fields(self, query: Query, program: Program) -> list[Field]:
        if self._goes_on(query, program):
            return self.packing.fields[query.port.agent]
        return super().fields(query, program)

    def of(self, query: Query, program: Program, bare: bool) -> PackedProgram:
        made, agent = super().of(query, program, bare), query.port.agent
        if not self._goes_on(query, program):
            return made
        if agent not in self._exits:
            self._exits[agent] = self._tables.new(made.fields, partial(self._leave, agent), 0)
        run, exits = made.run, partial(self._tables.get, self._exits[agent])

        def steps(state: int, *inputs: object) -> Sequence[Any]:
            rows = run(state, *inputs)
            if bare:
                return [step + exits(state + step) for step in rows]
            return [(row, step + exits(state + step)) for row, step in rows]

        return made._replace(run=steps)

    def _goes_on(self, query: Query, program: Program) -> bool:
        return query.final and (query.port.agent, program.summand.target) in self._own

    def _leave(self, agent: int, start: int) -> int:
        """The one step to where the agent has a choice, or needs a partner."""
        state = start
        for _ in range(self._tuning.local_run):
            if len(steps := self._silent_steps(agent, state)) != 1:
                break
            state += steps.pop()
        return state - start

    def _silent_steps(self, agent: int, state: int) -> set[int]:
        """Empty unless there are only such. An error is left for the search to judge."""
        point, steps = self.packing.fields[agent][0], set[int]()
        for query, program in self._own.get((agent, point.values[state & point.mask]), ()):
            if program not in self._made:
                self._made[program] = self._plain.of(query, program, bare=True)
            self._meter.work += self._made[program].price
            try:
                steps.update(self._made[program].run(state))
            except EvaluationError:
                return set()
        return steps

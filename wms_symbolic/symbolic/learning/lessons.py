"""Runs one summand on the local states that it has not seen yet: a *lesson*.

A *row* has the values of just the variables that the summand reads. For `(x < 2) -> a . P(x + 1)`,
the rows x=1 and x=2 give the step `x=1 & x'=2`, whatever the other variables hold.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import islice
from math import inf

from wms_symbolic.caches import Cache
from wms_symbolic.data.values.sort_values import CARRIED, OPAQUE
from wms_symbolic.errors import EvaluationError
from wms_symbolic.network.guard_index import GuardIndex
from wms_symbolic.network.guard_keys import required_values
from wms_symbolic.network.programs.summand_programs import Program
from wms_symbolic.symbolic.bdd.engine import Bdd, union
from wms_symbolic.symbolic.encoding.cells import Place
from wms_symbolic.symbolic.encoding.layout import Encoding, Growth
from wms_symbolic.symbolic.encoding.relations import Part
from wms_symbolic.symbolic.encoding.slots import Slot, assignments, bits_of, cube_of, top_down
from wms_symbolic.symbolic.learning.joins import Entry, Table, Values
from wms_symbolic.system.meter import Meter

Rows = Sequence[tuple[Values, Bdd]]
"""Values of the variables that a program reads, each with the local states that have them."""

Projections = dict["View", Callable[[Bdd, Bdd], Bdd]]
"""Those that an agent's views have made so far. They hold until any of its slots changes."""


class View:
    """An agent's control point and some of its variables, with the lessons that read just those."""

    def __init__(
        self, encoding: Encoding, agent: int, reads: Sequence[int], projections: Projections
    ) -> None:
        self.encoding = encoding
        self.agent = agent
        self.counter = encoding.places[agent][0]
        self.places = [encoding.places[agent][1 + index] for index in reads]
        self.lessons: list[Lesson] = []
        self.missing = encoding.engine.false
        """The rows that may give a lesson something to do when they are reached."""
        self.waiting = 0
        """How many of its lessons are in the learner's queue."""
        self.runs = 0
        """How many have left the queue since `missing` was last made from theirs."""
        self.rows_with_inputs = 0
        self._positions = [1 + index for index in reads]
        self._index: GuardIndex[Lesson] | None = None
        self._indexed = 0
        self._rows: Cache[Bdd, Rows] = Cache(64)
        self._projections = projections
        self._slots: list[Slot] | None = None

    @property
    def slots(self) -> list[Slot]:
        if self._slots is None:
            self._slots = top_down(s for p in (self.counter, *self.places) for s in p.slots)
        return self._slots

    @property
    def is_foreseen(self) -> bool:
        """It has a table in cells whose values are known ahead, from a walk."""
        return any(place.root.slot.foreseen for place in self.places)

    def project(self, local: Bdd, condition: Bdd) -> Bdd:
        """What this view sees of the agent's local states that meet a condition on the view."""
        if self not in self._projections:
            others = set(self.encoding.slots_of(self.agent)).difference(self.slots)
            self._projections[self] = self.encoding.engine.product(bits_of(others))
        return self._projections[self](local, condition)

    def count(self, seen: Bdd) -> int:
        rows = self._rows.get(seen)
        if rows is not None:
            return len(rows)
        return self.encoding.engine.count(seen, sum([len(slot.bits) for slot in self.slots]))

    def rows(self, seen: Bdd, limit: int) -> tuple[Rows, Bdd]:
        """At most `limit` rows of a set with one control point, and the set of those rows."""
        rows = self._rows.get(seen)
        if rows is None or len(rows) > limit:
            found = islice(assignments(self.encoding.engine, seen, self.slots), limit + 1)
            rows = [self._row(codes) for codes in found]
            if len(rows) > limit:
                rows = rows[:limit]
                return rows, union(self.encoding.engine.false, (cube for _, cube in rows))
            self._rows.keep(seen, rows)
        return rows, seen

    def candidates(self, seen: Bdd, least: int) -> Sequence["Lesson"]:
        """The lessons that may have a step in these rows; all, unless there are `least` per row."""
        lessons, encoding = self.lessons, self.encoding
        if len(lessons) < least or len(lessons) < least * self.count(seen):
            return lessons
        if self._index is None or len(lessons) > 2 * self._indexed:
            network, self._indexed = encoding.network, len(lessons)
            entries = [(lesson.program.summand, lesson) for lesson in lessons]
            self._index = GuardIndex(network.agents[self.agent], network.evaluator, entries)
        found: list[Lesson] = []
        for row in assignments(encoding.engine, seen, self.slots):
            codes = dict(zip(self.slots, row, strict=True))
            values = [place.root.decode(codes) for place in (self.counter, *self.places)]
            found += self._index.at(dict(zip([0, *self._positions], values, strict=True)))
        return [*dict.fromkeys(found), *lessons[self._indexed :]]

    def recode(self) -> None:
        self._rows.clear()
        self._slots = None

    def _row(self, row: tuple[int, ...]) -> tuple[Values, Bdd]:
        codes = dict(zip(self.slots, row, strict=True))
        return tuple([p.root.decode(codes) for p in self.places]), self.encoding.holding(codes)


class Lesson:
    """A program with the inputs of a table.

    `missing` are the local states for which the table may lack its steps, and `todo` those of them
    that are reached. In `faults` it has no value, which is an error only if the partners are ready.
    """

    def __init__(self, view: View, program: Program, table: Table) -> None:
        self.view = view
        self.program = program
        self.table = table
        encoding, summand = view.encoding, program.summand
        places, points = encoding.places[view.agent], encoding.network.agents[view.agent].points
        self.updated = [places[1 + index] for index, _ in program.updates]
        self.assigned = []
        """The places that get a fixed value: the control point, and variables that die."""
        if table.query.final and summand.source != summand.target:
            dying = points[summand.source].live - points[summand.target].live
            self.assigned = [(places[0], summand.target), *((places[1 + i], None) for i in dying)]
        self.source = self.missing = view.counter.holds(summand.source)
        self.todo = self.faults = encoding.engine.false
        self._entries: dict[Entry, None] = {}

    def __str__(self) -> str:
        agent = self.view.encoding.network.agents[self.view.agent]
        return f"the summand of {agent.name} in line {self.program.summand.at.line}"

    @property
    def is_interpreted(self) -> bool:
        """It may search for unbounded variables, or carry stuck terms along. Only rows can."""
        return self.program.cost == inf or self.view.encoding.network.evaluator.carrier.is_active

    @property
    def touched(self) -> Iterable[Place]:
        """The places that it reads or writes."""
        return dict.fromkeys([*self.view.places, *self.updated, *[p for p, _ in self.assigned]])

    @cached_property
    def _required(self) -> list[tuple[Place, frozenset[int]]]:
        encoding, agent = self.view.encoding, self.view.agent
        network = encoding.network
        values = required_values(self.program.summand, network.agents[agent], network.evaluator)
        return [(encoding.places[agent][position], values[position]) for position in values]

    def possible(self, rows: Bdd) -> Bdd:
        """Those of these reached rows that have the values which the guard requires."""
        empty, doubts = self.view.encoding.engine.false, self.view.encoding.network.evaluator.doubts
        if rows != empty and self.view.places and CARRIED not in doubts and OPAQUE not in doubts:
            for place, values in self._required:
                rows &= union(empty, map(place.holds, filter(place.root.knows, values)))
        return rows

    def fixed_part(self) -> Part:
        """What all its steps have in common."""
        steps = self.source
        for place, value in self.assigned:
            steps &= place.holds(value, 1)
        return Part(steps, frozenset([slot for place, _ in self.assigned for slot in place.slots]))

    def add(self, outputs: Values, part: Part) -> None:
        self._entries[self.table.add(self, outputs, part)] = None

    def cover(self, done: Bdd) -> None:
        self.missing &= ~done
        self.todo &= ~done

    def run_rows(self, meter: Meter, settle: Callable[[], Sequence[Growth]]) -> int:
        """Evaluate some of `todo` row by row, and tell how many."""
        rows, done = self.view.rows(self.todo, meter.tuning.batch_rows)
        run, inputs, pins = self.program.run, self.table.inputs, self.table.pins
        self.view.rows_with_inputs += len(rows) if inputs else 0
        found: dict[Values, Bdd] = {}
        for values, cube in rows:
            try:
                results = run(*values, *inputs)
            except EvaluationError:
                self.faults |= cube
                salvaged = self.program.salvage(*values, *inputs)
                results = [result for result, error in salvaged if error is None]
            for result in results:
                found[result] = found[result] | cube if result in found else cube
        self.cover(done)
        if pins:
            found = {r: cubes for r, cubes in found.items() if all(r[i] == v for i, v in pins)}
        if self.view.encoding.frozen:
            self._postpone_unknown(found)
        if found:
            self._enter(found, settle)
        written = len(found) * sum([len(place.slots) for place in self.updated])
        price = meter.tuning.search_price if self.is_interpreted else meter.tuning.row_price
        meter.work += len(rows) * price + (1 + written) * meter.tuning.slot_price
        return len(rows)

    def _postpone_unknown(self, found: dict[Values, Bdd]) -> None:
        updated = list(enumerate(self.updated, len(self.program.outputs)))
        for result in list(found):
            if not all(place.root.knows(result[position]) for position, place in updated):
                self.missing |= found.pop(result)

    def _enter(self, found: dict[Values, Bdd], settle: Callable[[], Sequence[Growth]]) -> None:
        count = len(self.program.outputs)
        for position, place in enumerate(self.updated, count):
            for result in found:
                place.number(result[position])
        growths = settle()
        common, writes = self.fixed_part()
        for growth in growths:
            if self._reads(growth):
                common &= growth.mask
        writes = writes.union(*(place.slots for place in self.updated))
        steps: dict[Values, Bdd] = {}
        for result, cubes in found.items():
            for position, place in enumerate(self.updated, count):
                cubes &= place.holds(result[position], 1)
            outputs = result[:count]
            steps[outputs] = steps[outputs] | cubes if outputs in steps else cubes
        for outputs, function in steps.items():
            self.add(outputs, Part(function & common, writes))

    def _reads(self, growth: Growth) -> bool:
        return growth.owner[1] - 1 in self.program.reads

    def recode(self, growth: Growth) -> None:
        """Say in all that was learnt that the new bits are 0."""
        engine = self.view.encoding.engine
        reads = self._reads(growth)
        if reads:
            self.missing |= self.source & ~growth.mask
            self.todo &= growth.mask
            self.faults &= growth.mask
        for entry in self._entries:
            for key, (steps, writes) in entry.parts.items():
                if key[0] is not self:
                    continue
                for slot, parent in growth.parents.items():
                    if parent in writes:
                        writes |= {slot}
                written = [
                    bit + 1 for s, bits in growth.bits.items() if s in writes for bit in bits
                ]
                if reads or not writes.isdisjoint(growth.bits):
                    steps &= cube_of(engine, written, False)
                    entry.parts[key] = Part(steps & growth.mask if reads else steps, writes)
                    entry.touch(True)

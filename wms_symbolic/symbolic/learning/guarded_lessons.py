"""Learns a lesson for all its rows at once, by guarded evaluation of its summand."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import inf

from wms_symbolic.data.plans import Each, Test
from wms_symbolic.data.values.building import LEAST, is_operation, sort_name
from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.programs.summand_programs import Program
from wms_symbolic.symbolic.bdd.engine import Bdd
from wms_symbolic.symbolic.encoding.cells import Place
from wms_symbolic.symbolic.encoding.layout import Encoding, Growth
from wms_symbolic.symbolic.encoding.relations import Part, Writes
from wms_symbolic.symbolic.encoding.shapes import NUMBER, SIGN
from wms_symbolic.symbolic.encoding.slots import bits_of
from wms_symbolic.symbolic.guarded.alternatives import Algebra, Binary, Guarded, all_plain
from wms_symbolic.symbolic.guarded.cell_access import Reading, Writer
from wms_symbolic.symbolic.guarded.evaluation import Environment, Evaluation, Interpreter, Search
from wms_symbolic.symbolic.learning.joins import Values
from wms_symbolic.symbolic.learning.lessons import Lesson
from wms_symbolic.system.monitor import Monitor


class _TooCostly(Exception):
    pass


class GuardedSummands:
    def __init__(
        self, encoding: Encoding, monitor: Monitor, settle: Callable[[], Sequence[Growth]]
    ) -> None:
        self._encoding = encoding
        self._monitor = monitor
        self._settle = settle
        self._meter = monitor.meter
        self._deadline = 0.0
        self._next_look = 0
        self._algebra = Algebra(encoding.engine, encoding.shapes, self._meter, self._tick)
        self._interpreter = Interpreter(self._algebra)
        self._compiled: dict[Program, tuple[Search, list[Evaluation]]] = {}
        self._loans: dict[Variable, list[Bdd]] = {}
        self._readings: dict[Place, tuple[Bdd, int, Reading]] = {}

    def learn(self, lesson: Lesson, seen: Sequence[Bdd], deadline: float) -> bool:
        """Cover what can be of the missing states; false if the meter passed `deadline`."""
        self._deadline = deadline
        while True:
            try:
                found, done = self._evaluate(lesson, seen[lesson.view.agent])
            except (_TooCostly, RecursionError):
                return False
            finally:
                grew = bool(self._settle())
            if not grew:
                break
        for (outputs, writes), steps in found.items():
            lesson.add(outputs, Part(steps, writes))
        lesson.cover(done)
        return True

    def _tick(self) -> None:
        if self._meter.work > self._deadline:
            raise _TooCostly
        if self._meter.work >= self._next_look:
            self._next_look = self._meter.work + self._meter.tuning.look_work
            self._encoding.engine.tidy()
            self._monitor.check()

    def _evaluate(self, lesson: Lesson, seen: Bdd) -> tuple[dict[tuple[Values, Writes], Bdd], Bdd]:
        algebra = self._algebra
        self._meter.work += self._meter.tuning.slot_price * len(lesson.view.slots)
        search, results = self._compile(lesson)
        readings = [self._read(lesson, place, seen) for place in lesson.view.places]
        box = algebra.true
        for reading in readings:
            reading.release()
            box &= reading.box
        algebra.root = algebra.path = box
        algebra.reached = lesson.view.project(seen, lesson.source)
        algebra.wanted = lesson.todo
        common = self._encoding.engine.product(bits_of(lesson.view.slots))
        algebra.meets = lambda one, other: common(one, other) != algebra.false
        self._interpreter.begin()
        before = {cell: value for reading in readings for cell, value in reading.values.items()}
        writer = Writer(algebra, before, self._encoding.frozen)
        fixed = lesson.fixed_part()
        count = len(lesson.program.outputs)
        found: dict[tuple[Values, Writes], Bdd] = {}

        def solved(environment: Environment, condition: Bdd) -> Bdd:
            values = [result(environment) for result in results]
            part, defined = writer.write(list(zip(lesson.updated, values[count:], strict=True)))
            part = part.beside(fixed)
            known = algebra.false
            for outputs, where in self._outputs(values[:count], lesson):
                known |= where
                steps = where & condition & part.steps
                if outputs is not None and steps != algebra.false:
                    key = outputs, part.writes
                    found[key] = found[key] | steps if key in found else steps
            return known & defined

        lent = self._lend(lesson)
        unknown = search((*(reading.value for reading in readings), *lesson.table.inputs), solved)
        box = algebra.true
        for reading in readings:
            box &= reading.release()
        if lent:
            some = partial(self._encoding.engine.product(lent), algebra.true)
            found, unknown = {key: some(steps) for key, steps in found.items()}, some(unknown)
        return {key: steps & box for key, steps in found.items()}, lesson.source & box & ~unknown

    def _lend(self, lesson: Lesson) -> list[int]:
        """Lend each sum variable that goes only into numbers in binary the bits for values in
        between of one such number. They lie beside its digits, and are not in use now.
        """
        self._loans.clear()
        program, engine = lesson.program, self._encoding.engine
        free = [place for place in lesson.updated if place.root.shape is NUMBER]
        lent: list[int] = []
        for step in program.plan.steps if free else ():
            if not isinstance(step, Each) or not is_operation(step.term, "@range"):
                continue
            derived = {step.variable}
            for other in program.plan.steps:
                if not isinstance(other, Test) and derived & free_variables(other.term):
                    derived.add(other.variable)
            updates = zip(lesson.updated, program.updates, strict=True)
            targets = [place for place, (_, term) in updates if derived & free_variables(term)]
            is_shown = any(derived & free_variables(term) for term in program.outputs)
            if is_shown or any(place.root.shape is not NUMBER for place in targets):
                continue
            if lender := next((place for place in targets if place in free), None):
                free.remove(lender)
                digits = lender.root.parts
                bits = [digits[k].slot.bits[0] + 2 for k in sorted(digits) if k != SIGN]
                self._loans[step.variable] = [engine.variable(bit) for bit in bits]
                lent += bits
        return lent

    def _outputs(
        self, values: list[Guarded], lesson: Lesson
    ) -> Iterator[tuple[Values | None, Bdd]]:
        """The plain outputs of reached states; None stands for those that the pins exclude."""
        algebra = self._algebra
        pinned = algebra.true
        for position, value in lesson.table.pins:
            sort = lesson.program.outputs[position].sort
            matches = self._interpreter.equal(sort, values[position], value, literally=True)
            same, other = algebra.truth(matches)
            yield None, other
            pinned &= same
            values[position] = value
        rows: list[tuple[Values, Bdd]] = [((), pinned)]
        varying = [position for position, value in enumerate(values) if not all_plain([value])]
        if len(varying) == 1 and type(values[varying[0]]) is Binary:
            [position] = varying
            before, (number, *after) = values[:position], values[position:]
            for value, where in self._sent(number, position, lesson).items():
                yield (*before, value, *after), pinned & where
            return
        # Of a foreseen table, outputs that no state has yet would each cost a round later on.
        few = self._meter.tuning.foreseen_outputs if lesson.view.is_foreseen else 0
        for value in values:
            cases = algebra.cases(value).items()
            rows = [((*row, v), where & guard) for row, where in rows for v, guard in cases]
            if len(cases) > 1 and len(rows) > few:
                rows = [row for row in rows if algebra.is_reached(row[1])]
                algebra.tick()
        yield from rows

    def _sent(self, number: Binary, position: int, lesson: Lesson) -> dict[Value, Bdd]:
        """The values of an output in the states to do, and some next to them for its partners.

        A counter that is sent at each step would otherwise take a round for each value.
        """
        algebra, table = self._algebra, lesson.table
        cases = algebra.cases(number)
        is_shown = any(waiter.join.labelled for waiter in table.waiters)
        if not cases or is_shown or self._encoding.frozen:
            return cases
        least = LEAST.get(sort_name(lesson.program.outputs[position].sort), -inf)
        count = min(len(table.entries), self._meter.tuning.sent_ahead)
        for start, step in ((max(cases), 1), (min(cases), -1)):
            for value in range(start + step, start + step * (count + 1), step):
                same = algebra.circuits.equal(number.bits, algebra.circuits.constant(value))
                where = number.known & same
                if value < least or not algebra.possible(where & lesson.missing):
                    break
                cases[value] = where
        return cases

    def _compile(self, lesson: Lesson) -> tuple[Search, list[Evaluation]]:
        program = lesson.program
        if program not in self._compiled:
            variables = self._encoding.network.agents[lesson.view.agent].variables
            scope = (*(variables[index] for index in program.reads), *program.inputs)
            search, scope = self._interpreter.search(program.plan, scope, self._loans)
            terms = [*program.outputs, *(term for _, term in program.updates)]
            self._compiled[program] = search, [self._interpreter.term(t, scope) for t in terms]
        return self._compiled[program]

    def _read(self, lesson: Lesson, place: Place, seen: Bdd) -> Reading:
        encoding, few = self._encoding, self._meter.tuning.few_cases
        if any(len(slot.values) > few and not slot.closed for slot in place.slots):
            return Reading(encoding, place, lesson.todo, lesson.view.slots)
        known = self._readings.get(place)
        if known is None or known[:2] != (seen, encoding.epoch):
            reading = Reading(encoding, place, seen, encoding.slots_of(lesson.view.agent))
            known = self._readings[place] = seen, encoding.epoch, reading
        return known[2]

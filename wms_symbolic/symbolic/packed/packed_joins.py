"""Matches the ports of a rule in one packed state, by running its stages one after the other.

    the sender answers   s(1), add 0b0100
    given 1, the receiver answers   add 0b0001
    the rule has the step   0b0101

Each port's answers are remembered by its own fields and its inputs. A term without a value is only
a suspicion here, as it is in learning, and the stepper judges it.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.graphs import grouped
from wms_symbolic.network.guard_index import GuardIndex
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Rule, Summand
from wms_symbolic.network.programs.parties import Stage
from wms_symbolic.network.programs.summand_programs import Program, Query, Row
from wms_symbolic.symbolic.packed.lookups import StepTable, Table, Tables
from wms_symbolic.symbolic.packed.packed_programs import PackedProgram, PackedPrograms
from wms_symbolic.system.meter import Meter

if TYPE_CHECKING:
    from wms_symbolic.explicit.stepper import Stepper

_Answers: TypeAlias = Table[Sequence[tuple[Row, int]]]
_Candidates: TypeAlias = dict[Summand, PackedProgram]
Labeller: TypeAlias = Callable[[Row], int]
"""What the label adds to a step, from the outputs of all stages."""


class _Link(NamedTuple):
    """A stage, with positions in the tuple of all outputs so far. Each of the `pairs` is equal."""

    answers: _Answers
    inputs: list[int]
    pairs: list[tuple[int, int]]
    outputs: slice
    query: Query


class _Gate(NamedTuple):
    """An agent's stage without inputs, and the values that some of its outputs must have."""

    answers: _Answers
    constants: list[tuple[int, Value]]


class PackedJoins:
    """`used` gets each summand that has a step, but for those only the stepper has found."""

    def __init__(self, network: Network, programs: PackedPrograms, meter: Meter) -> None:
        self._network = network
        self.rules: Sequence[Rule] = network.rules
        self.programs = programs
        self._packing = programs.packing
        self.tables = Tables(meter)
        self._meter = meter
        self._price = meter.tuning.packed_run_price
        self._answers: dict[Query, _Answers] = {}
        self._gates: dict[Rule, _Gate | None] = {}
        self._candidates: dict[Query, Table[_Candidates]] = {}
        self._unused: dict[Query, set[Summand]] = {}
        self.used: set[Summand] = set()
        self.doubted: dict[int, None] = {}
        """The states in which the stepper has found steps."""

    def is_labelled(self, rule: Rule) -> bool:
        """Whether its steps tell their label. A listing needs none."""
        return False

    def stages(self, rule: Rule) -> Sequence[Stage]:
        return self._network.stages(rule, self.is_labelled(rule))

    def table(self, rule: Rule) -> StepTable:
        links = []
        place: dict[int, int] = {}
        length = 0
        for stage in self.stages(rule):
            inputs = [place[column] for column in stage.inputs]
            pairs = [(place.setdefault(c, at), at) for at, c in enumerate(stage.outputs, length)]
            outputs = slice(length, length := length + len(stage.outputs))
            pairs = [(one, other) for one, other in pairs if one != other]
            links.append(_Link(self._answers_of(stage.query), inputs, pairs, outputs, stage.query))
        apart = [[[place[c] for c in action] for action in group] for group in rule.apart]
        fields = [field for link in links for field in link.answers.fields]
        join = partial(self._join, rule, links, apart, self._labeller(rule, place))
        return self.tables.new(fields, join, self._price)

    def _labeller(self, rule: Rule, place: dict[int, int]) -> Labeller | None:
        """`place` has the position of each column among the outputs."""
        return None

    def is_open(self, rule: Rule, leader: int, state: int) -> bool:
        """Whether its leader may take part, going by its own state and its partners' constants."""
        if rule not in self._gates:
            self._gates[rule] = self._gate(self.stages(rule), leader)
        if (gate := self._gates[rule]) is None:
            return True
        try:
            answers = self.tables.get(gate.answers, state)
        except EvaluationError:
            return True
        return any(all(row[at] == value for at, value in gate.constants) for row, _ in answers)

    def judged(self, state: int, rule: Rule | None = None) -> list[int]:
        """The steps according to the stepper, which raises if an error counts."""
        self._meter.work += self._meter.tuning.search_price
        targets = self._stepper.successors(self._packing.unpack(state), rule)
        if targets:
            self.doubted[state] = None
        return [self._packing.pack(target) - state for target in targets]

    @cached_property
    def _stepper(self) -> "Stepper":
        from wms_symbolic.explicit.stepper import Stepper

        return Stepper(self._network)

    def _gate(self, stages: Sequence[Stage], agent: int) -> _Gate | None:
        constants = {
            column: value
            for stage in stages
            for position, column in zip(stage.query.question.outputs, stage.outputs, strict=False)
            if (value := stage.port.profile.constants[position]) is not None
        }
        for stage in stages:
            if stage.port.agent == agent and not stage.inputs:
                fixed = [(at, constants[c]) for at, c in enumerate(stage.outputs) if c in constants]
                return _Gate(self._answers_of(stage.query), fixed)
        return None

    def _join(
        self,
        rule: Rule,
        links: list[_Link],
        apart: list[list[list[int]]],
        label: Labeller | None,
        state: int,
    ) -> Sequence[int]:
        matches: Sequence[tuple[Row, int]] = [((), 0)]
        meter = self._meter
        for table, inputs, pairs, _, _ in links:
            longer = []
            seen = state & table.mask
            for values, step in matches:
                given = [values[at] for at in inputs] if inputs else ()
                key = (seen, *given) if inputs else seen
                answers = table.known.get(key)
                if answers is None:
                    try:
                        answers = table.compute(state, *given)
                    except EvaluationError:
                        return self.judged(state, rule)
                    if table.keeps:
                        table.known[key] = answers
                meter.work += 2 + len(answers) // 6  # most differ at once
                for outputs, own in answers:
                    joined = values + outputs
                    for one, other in pairs:
                        if joined[one] != joined[other]:
                            break
                    else:
                        longer.append((joined, step + own))
            if not longer:
                return ()
            matches = longer
        for group in apart:
            matches = [m for m in matches if len({(*[m[0][i] for i in at],) for at in group}) > 1]
        for link in links if matches else ():
            if unused := self._unused[link.query]:
                self._credit(link, unused, matches, state)
        if label is not None:
            return tuple({step + label(values): None for values, step in matches})
        return tuple({step: None for _, step in matches})

    def _credit(
        self, link: _Link, unused: set[Summand], matches: Sequence[tuple[Row, int]], state: int
    ) -> None:
        """Find which of a port's summands that had no step yet have a part in these matches."""
        table = self._candidates[link.query]
        candidates = table.known.get(state & table.mask) or table.compute(state)
        for summand in [summand for summand in candidates if summand in unused]:
            asked = grouped(matches, lambda match: tuple([match[0][at] for at in link.inputs]))
            for inputs, own in asked.items():
                outputs = {values[link.outputs] for values, _ in own}
                if any(row in outputs for row, _ in candidates[summand].run(state, *inputs)):
                    self.used.add(summand)
                    unused.remove(summand)
                    break

    def _answers_of(self, query: Query) -> _Answers:
        if query in self._answers:
            return self._answers[query]
        network, meter, programs = self._network, self._meter, query.programs
        agent, own = network.agents[query.port.agent], self._packing.fields[query.port.agent]
        index = GuardIndex(agent, network.evaluator, [(p.summand, p) for p in programs])
        tested = [(at, own[at]) for at in index.positions]
        packed: dict[Program, PackedProgram] = {}

        def select(state: int) -> _Candidates:
            found = index.at({at: field.values[state & field.mask] for at, field in tested})
            for program in found:
                if program not in packed:
                    packed[program] = self.programs.of(query, program, bare=False)
            return {program.summand: packed[program] for program in found}

        candidates = self.tables.new([field for _, field in tested], select, 2 * self._price)
        self._candidates[query] = candidates
        self._unused[query] = set(query.port.summands if query.final else ())

        def answer(state: int, *inputs: Value) -> Sequence[tuple[Row, int]]:
            found: list[tuple[Row, int]] = []
            for run, _, price in self.tables.get(candidates, state).values():
                meter.work += price + self._price
                found += run(state, *inputs)
            return tuple(dict.fromkeys(found) if len(found) > 1 else found)

        fields = [field for p in programs for field in self.programs.fields(query, p)]
        self._answers[query] = self.tables.new(fields, answer, 0)
        return self._answers[query]

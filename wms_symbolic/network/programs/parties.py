"""A port as it takes part in one rule, and the stages in which it can be asked for its data."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from wms_symbolic.data.values.representation import Value
from wms_symbolic.language.trees.terms import Variable
from wms_symbolic.network.parts import Port
from wms_symbolic.network.programs.summand_programs import Query, QueryCompiler, Question


class Stage(NamedTuple):
    """`inputs` are the columns passed to the query, and `outputs` those of the values it returns.

    An output whose column is already known must be equal to it. A column below zero is no
    argument, but a variable that one port tells another.
    """

    port: Port
    query: Query
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


class Party:
    """A port in one rule. `columns` has, by position, the columns that it shares or must tell.

    The `told` ones matter to others than its partners. The `lent` ones hold variables of which a
    partner has taken the value for granted, so that this party's step must come from that value.
    """

    def __init__(self, port: Port, compiler: QueryCompiler) -> None:
        self.port = port
        self.profile = port.profile
        self.columns: dict[int, int] = {}
        self.told: set[int] = set()
        self.lent: dict[int, Variable] = {}
        self.fixed: dict[int, Value] = {}
        self.ties: list[tuple[int, int]] = []
        self.compared: tuple[int, ...] = ()
        self._compiler = compiler

    def divide(self, known: Set[int]) -> tuple[list[int], list[int], list[int]]:
        """The positions that are inputs, those that then follow, and those left to choose."""
        sources = self.profile.sources
        if not any(sources):
            return [], list(self.columns), []
        given = {i for i, column in self.columns.items() if column in known and i in sources[i]}
        given.update(self.fixed)
        inputs: list[int] = []
        determined: list[int] = []
        chosen: list[int] = []
        for position, column in self.columns.items():
            if position in self.fixed or (position not in given and sources[position] <= given):
                determined.append(position)
            else:
                (inputs if column in known else chosen).append(position)
        return inputs, determined, chosen

    def final(self, known: Set[int]) -> Stage:
        inputs, determined, chosen = self.divide(known)
        question = self._question(inputs, sorted(determined + chosen), final=True)
        if not self.lent:
            return self.stage(question)
        return self.stage(question._replace(lent=tuple(self.lent.values())), lent=[*self.lent])

    def offer(self, known: Set[int], outputs: list[int]) -> Stage:
        return self.stage(self.offering(known, outputs))

    def offering(self, known: Set[int], outputs: list[int]) -> Question:
        return self._question(self.divide(known)[0], outputs, final=False)

    def stage(
        self, question: Question, loans: Sequence[int] = (), lent: Sequence[int] = ()
    ) -> Stage:
        return Stage(
            self.port,
            self._compiler.query(question),
            (*[self.columns[position] for position in question.inputs], *loans),
            (*[self.columns[position] for position in question.outputs], *lent),
        )

    def _question(self, inputs: list[int], outputs: list[int], final: bool) -> Question:
        fixed, ties = tuple(self.fixed.items()), tuple(self.ties)
        return Question(self.port, fixed, ties, (*inputs,), (*outputs,), final, self.compared)


def cheapest(stages: Iterable[Stage]) -> Stage:
    tried = []
    for stage in stages:
        if stage.query.cost == 0:
            return stage
        tried.append(stage)
    return min(tried, key=lambda stage: stage.query.cost)

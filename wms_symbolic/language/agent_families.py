"""Names an agent by the first arguments that it starts with, which may be any terms.

With the agents `Pilot(1)` and `Pilot(2)`, the term `Pilot(p).job` stands for

    if(p < 2, if(p == 1, Pilot_1.job, NOTHING), if(p == 2, Pilot_2.job, NOTHING))

where NOTHING, the builtin `@absent`, has no value.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from wms_symbolic.errors import InputError, Position
from wms_symbolic.graphs import grouped
from wms_symbolic.language.syntax.diagnostics import counted, quoted
from wms_symbolic.language.trees.terms import (
    BOOL,
    INT,
    REAL,
    Arrow,
    Binder,
    Builtin,
    Literal,
    Sort,
    Term,
    Variable,
)
from wms_symbolic.language.trees.upcasts import join, rank


class Family:
    """The agents of one process, told apart by their first `count` arguments.

    `starts` has each agent's arguments, and `keys` the values of the first, both by its name.
    """

    def __init__(
        self, process: str, starts: Mapping[str, Sequence[Term]], count: int, at: Position
    ) -> None:
        self._process, self._at = process, at
        firsts = {name: given[:count] for name, given in starts.items() if len(given) >= count}
        if not firsts:
            most = counted(max(map(len, starts.values())), "argument")
            raise InputError(f"{quoted(process)} starts with {most}, not {count}", at)
        self.keys = {name: tuple(map(self._value, given)) for name, given in firsts.items()}
        columns = enumerate(zip(*firsts.values(), strict=True))
        self._parameters = tuple([Variable(f"@{n}", self._sort(terms)) for n, terms in columns])
        for first, *others in grouped(self.keys, self.keys.__getitem__).values():
            if others:
                both = f"{quoted(first)} and {quoted(others[0])}"
                can_differ = len(starts[first]) > count
                hint = "give more arguments" if can_differ else "call each by its name"
                raise InputError(f"these arguments do not tell {both} apart", at, hint)

    def _value(self, term: Term) -> Any:
        if not isinstance(term, Literal):
            message = f"an agent {quoted(self._process)} starts with an argument without a value"
            raise InputError(message, self._at, "call each agent by its name")
        return term.value

    def _sort(self, terms: Sequence[Term]) -> Sort:
        """Any whole number may be asked for, so that `Pilot(p - 1)` needs no conversion."""
        sort = _common_sort(terms, f"the arguments of {quoted(self._process)}", self._at)
        return sort if rank(sort) is None or sort == REAL else INT

    def choice(self, part: str, meanings: Mapping[str, Term]) -> Binder:
        """The function from arguments to the meaning of `part`, which is `.x` or `@Point`."""
        sort = _common_sort([*meanings.values()], f"the variables {quoted(part[1:])}", self._at)
        words = Literal((self._process, part), BOOL)
        absent = Builtin("@absent", (words, *self._parameters), sort, self._at)
        body = self._tree([(self.keys[name], term) for name, term in meanings.items()], 0, absent)
        arrow = Arrow(tuple([parameter.sort for parameter in self._parameters]), sort)
        return Binder("lambda", self._parameters, body, arrow, self._at)

    def _tree(self, rows: list[tuple[tuple[Any, ...], Term]], column: int, absent: Term) -> Term:
        """Chooses among rows whose keys agree before this column."""
        if column == len(self._parameters):
            return rows[0][1]
        groups = grouped(rows, lambda row: row[0][column])
        parameter = self._parameters[column]
        is_number = rank(parameter.sort) is not None

        def choose(operator: str, value: Any, then: Term, otherwise: Term) -> Term:
            test = Builtin(operator, (parameter, Literal(value, parameter.sort)), BOOL, self._at)
            return Builtin("if", (test, then, otherwise), absent.sort, self._at)

        def among(values: list[Any]) -> Term:
            if is_number and (middle := len(values) // 2):
                return choose("<", values[middle], among(values[:middle]), among(values[middle:]))
            chain = absent
            for value in reversed(values):
                chain = choose("==", value, self._tree(groups[value], column + 1, absent), chain)
            return chain

        return among(sorted(groups) if is_number else list(groups))


def _common_sort(terms: Sequence[Term], what: str, at: Position) -> Sort:
    sort = terms[0].sort
    for term in terms:
        if (wider := join(sort, term.sort)) is None:
            hint = "call each agent by its name"
            raise InputError(f"{what} have different sorts in different agents", at, hint)
        sort = wider
    return sort

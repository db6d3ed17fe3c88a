"""Writes out the part of `init` in which closed terms decide which agents there are.

    Ps(n: Nat) = (n == 1) -> P(1) <> (P(n) || Ps(Int2Nat(n - 1)));
    init Ps(3);      becomes      init P(3) || P(2) || P(1);

Only the calls that lead to such a decision are replaced. What remains is a model that mCRL2 takes.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import literals
from wms_symbolic.data.values.representation import Comprehension, Function, Value, elements
from wms_symbolic.errors import EvaluationError, InputError
from wms_symbolic.language.trees.printing import called
from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Condition,
    Operator,
    Process,
    Signature,
    Specification,
    with_terms,
)
from wms_symbolic.language.trees.terms import BOOL, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.agents.compositions import BRACKETS, Compositions, check_agents

MAX_CALLS = 50_000
MAX_ELEMENTS = 100_000  # of an argument that a call computes
MAX_WORK = 20_000_000  # in rounds of a map's recursion; a second or two

_COPIED_PER_ROUND = 4  # elements
_ROUNDS_PER_LOOK = 16  # at one of the first elements of an argument, to measure it
_SMALL = 40  # elements of an argument that is compared with others, and shown in messages

_NO_END = "check that each call brings an argument nearer to the condition that ends the recursion"
_NO_VALUE = "it decides which agents there are; to count down to 0, use a `Nat`"


class Maker(NamedTuple):
    """The equation that an agent's text is from. Arguments that cannot be in a name are `_`."""

    process: str
    arguments: tuple[Term, ...]


class WrittenOut(NamedTuple):
    """`makers` has each operand of `initial` that was written out, by identity."""

    initial: Process
    makers: Mapping[int, Maker]


class _Visit(NamedTuple):
    """A call with its arguments, `depth` calls down; `init` has no signature.

    `earlier` is the last call above it at a depth that is a power of two. Comparing with just that
    one finds a cycle by its third round (Brent), and keeps no other arguments in memory.
    """

    signature: Signature | None
    arguments: tuple[Value, ...]
    values: Mapping[Variable, Value]
    depth: int
    earlier: tuple[Signature, tuple[Value, ...]] | None


class _Part(NamedTuple):
    """Text, the call that it is part of, and whether a decision in that call has led to it."""

    process: Process
    visit: _Visit
    is_chosen: bool


def written_out(
    specification: Specification, compositions: Compositions, evaluator: Evaluator
) -> WrittenOut:
    """Raises InputError for a recursion without an end, and for a term without a value."""
    for _ in _Walk(specification, compositions, evaluator):
        pass  # so that a refusal does not wait for the text of all the agents before it
    makers: dict[int, Maker] = {}
    operators: list[Operator] = []
    operands: list[list[Process]] = [[]]
    for event in _Walk(specification, compositions, evaluator):
        if isinstance(event, Operator):
            operators.append(event)
            operands.append([])
        elif event is None:
            operator, parts = operators.pop(), operands.pop()
            operands[-1].append(replace(operator, body=_parallel(parts)))
        else:
            process, visit, is_chosen = event
            if visit.signature or is_chosen:
                terms = literals(visit.values, visit.values.values())
                process = with_terms(process, terms)
                makers[id(process)] = _maker(visit)
            operands[-1].append(process)
    return WrittenOut(_parallel(operands[0]), makers)


def _parallel(parts: list[Process]) -> Process:
    return parts[0] if len(parts) == 1 else Composition("||", tuple(parts), parts[0].at)


def _maker(visit: _Visit) -> Maker:
    name, sorts = visit.signature or Signature("Main", ())
    pairs = zip(visit.arguments, sorts, strict=True)
    kept = [Literal(v, sort) if isinstance(v, int) else Variable("_", sort) for v, sort in pairs]
    return Maker(name, tuple(kept))


class _Walk:
    """From left to right: each operand, each operator, and None where an operator's body ends."""

    def __init__(
        self, specification: Specification, compositions: Compositions, evaluator: Evaluator
    ) -> None:
        self._specification = specification
        self._compositions = compositions
        self._evaluator = evaluator
        self._globals = {v: evaluator.default(v.sort) for v in specification.globals}
        self._effort = effort = evaluator.interpreter.effort
        self._work = -effort.rounds - effort.spent
        self._calls = 0

    def __iter__(self) -> Iterator[_Part | Operator | None]:
        start = _Visit(None, (), self._globals, 0, None)
        pending: list[_Part | None] = [_Part(self._specification.initial, start, False)]
        agents = 0
        while pending:
            if (part := pending.pop()) is None:
                yield None
                continue
            process, visit, is_chosen = part
            if type(process) is Call and process.signature in self._compositions.deciding:
                body = self._specification.processes[process.signature].body
                pending.append(_Part(body, self._entered(process, visit), False))
            elif type(process) is Operator:
                yield process
                pending += None, _Part(process.body, visit, is_chosen)
            elif type(process) is Composition and process.operator == "||":
                pending += [_Part(each, visit, is_chosen) for each in reversed(process.parts)]
            elif not self._is_decided(process, visit, is_chosen):
                check_agents(agents := agents + 1, process.at)
                yield part
            elif len(branches := self._branches(process, visit)) == 1:
                pending.append(_Part(branches[0], visit, True))
            else:
                self._check_sequential(branches, visit)
                check_agents(agents := agents + 1, process.at)
                yield _Part(Composition("+", tuple(branches), process.at), visit, True)

    def _is_decided(self, process: Process, visit: _Visit, is_chosen: bool) -> bool:
        """Beside the decisions themselves, also `(n == 1) -> First <> Other`, which is an agent."""
        match process:
            case Condition() | Composition("+") if self._compositions.composes(process):
                return True
            case Condition(guard):
                return is_chosen or not free_variables(guard) <= self._globals.keys()
            case Composition("+", parts):
                return any(self._is_decided(each, visit, is_chosen) for each in parts)
        return False

    def _branches(self, process: Process, visit: _Visit) -> list[Process]:
        """The operands of a choice that its conditions leave, but for `delta`."""
        found = []
        pending: list[Process | None] = [process]
        while pending:
            part = pending.pop()
            if type(part) is Condition:
                pending.append(part.then if self._value(part.guard, visit) else part.otherwise)
            elif type(part) is Composition and part.operator == "+":
                pending += reversed(part.parts)
            elif part is not None:
                found.append(part)
        return found

    def _check_sequential(self, branches: list[Process], visit: _Visit) -> None:
        for branch in filter(self._compositions.composes, branches):
            other = branches[branch is branches[0]].at
            raise InputError(
                f"a composition of agents is not supported in a choice{self._within(visit)}",
                branch.at,
                f"the branch at {other.line}:{other.column} is possible too, but conditions must "
                f"leave just one; {BRACKETS}",
            )

    def _value(self, term: Term, visit: _Visit) -> Value:
        try:
            value = self._evaluator.value(term, visit.values)
            return bool(value) if term.sort is BOOL else value
        except EvaluationError as error:
            hint = error.hint or _NO_VALUE
            raise InputError(error.message + self._within(visit), error.at, hint) from None

    def _entered(self, call: Call, caller: _Visit) -> _Visit:
        signature = call.signature
        arguments = tuple([self._value(term, caller) for term in call.arguments])
        parameters = self._specification.processes[signature].parameters
        values = self._globals | dict(zip(parameters, arguments, strict=True))
        depth, this = caller.depth + 1, (signature, arguments)
        earlier = caller.earlier if depth & (depth - 1) else this
        visit = _Visit(signature, arguments, values, depth, earlier)

        self._calls += 1
        for term, value in zip(call.arguments, arguments, strict=True):
            if type(term) is not Variable:
                size = _size(value)
                self._work += size // _COPIED_PER_ROUND + min(size, _SMALL) * _ROUNDS_PER_LOOK
                if size > MAX_ELEMENTS:
                    raise self._endless(call, visit, "has an argument that grows too large")
        before = caller.earlier
        if before and before[0] == signature and all(map(_is_same, arguments, before[1])):
            message = f"unbounded process creation: {self._text(visit)} is a part of itself"
            raise InputError(message, call.at, _NO_END)
        if self._calls > MAX_CALLS:
            raise self._endless(call, visit, f"takes more than {MAX_CALLS:,} calls")
        if self._work + self._effort.rounds + self._effort.spent > MAX_WORK:
            raise self._endless(call, visit, "takes too much computing")
        return visit

    def _endless(self, call: Call, visit: _Visit, how: str) -> InputError:
        return InputError(
            f"unbounded process creation, or too many agents: the recursion of "
            f"{call.signature.name} {how}, at {self._text(visit)}",
            call.at,
            _NO_END,
        )

    def _within(self, visit: _Visit) -> str:
        return f", in {self._text(visit)}" if visit.signature else ""

    def _text(self, visit: _Visit) -> str:
        assert visit.signature
        texts = [
            self._evaluator.text(value, sort) if _size(value) <= _SMALL else "..."
            for value, sort in zip(visit.arguments, visit.signature.sorts, strict=True)
        ]
        return called(visit.signature.name, texts)


def _size(value: Value) -> int:
    """About how many elements it has. Functions that hold each other count for many."""
    function = value.function if type(value) is Comprehension else value
    nesting = function.code.nesting if type(function) is Function else 0
    return elements(value) + nesting * nesting


def _is_same(one: Value, other: Value) -> bool:
    """Large values may be too deep to compare. Their cycles meet a limit instead."""
    return one is other or (_size(one) <= _SMALL and bool(one == other))

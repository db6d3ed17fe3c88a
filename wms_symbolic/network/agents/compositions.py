"""Finds where the text composes agents, and says why an operator cannot stand where it does.

    Two = A || B;  Some = big -> Two <> A;  All = Some || C;

All three *compose*. A condition or choice that composes is a *decision*: it settles which agents
there are. `Some` and `All` lead to one, so `writing_out` replaces their calls.
"""

from collections.abc import Iterable, Iterator

from wms_symbolic.errors import InputError, Position
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Condition,
    Operator,
    Process,
    Signature,
    Specification,
    Sum,
    parts_of,
)

MAX_AGENTS = 100_000  # a few lines can double them again and again

EXAMPLE = "`Ps(n: Pos) = (n == 1) -> P(1) <> (P(n) || Ps(Int2Pos(n - 1)))`"
BRACKETS = "`||` in the branch of a condition needs brackets"


def check_agents(count: int, at: Position) -> None:
    if count > MAX_AGENTS:
        hint = "if a recursion makes them, check the condition that ends it"
        raise InputError(f"the model has more than {MAX_AGENTS:,} agents", at, hint)


class Compositions:
    """`deciding` are the equations that lead to a decision; `decides` is whether `init` does."""

    def __init__(self, specification: Specification) -> None:
        bodies = {key: definition.body for key, definition in specification.processes.items()}
        fronts: dict[Signature | None, list[Process]] = {None: _front(specification.initial)}
        fronts |= {signature: _front(body) for signature, body in bodies.items()}
        self._callers: dict[Signature | None, list[Signature | None]] = {key: [] for key in fronts}
        for caller, front in fronts.items():
            for process in front:
                if type(process) is Call:
                    self._callers[process.signature].append(caller)

        composing = self._leading_to(key for key in fronts if any(map(_joins, fronts[key])))
        self._composing: set[int] = set()  # by identity
        for process in (process for key in composing for process in reversed(fronts[key])):
            is_call = type(process) is Call and process.signature in composing
            if is_call or _joins(process) or any(map(self.composes, parts_of(process))):
                self._composing.add(id(process))
        self.deciding = self._leading_to(
            key for key in composing if any(map(self._is_decision, fronts[key]))
        )
        self.decides = None in self.deciding

    def composes(self, process: Process) -> bool:
        """Whether some way through its conditions, choices and calls meets `||` or an operator."""
        return id(process) in self._composing

    def _is_decision(self, process: Process) -> bool:
        is_choice = type(process) is Composition and process.operator == "+"
        return (is_choice or type(process) is Condition) and self.composes(process)

    def _leading_to(self, keys: Iterable[Signature | None]) -> set[Signature | None]:
        found: set[Signature | None] = set()

        def callers(key: Signature | None) -> Iterator[Signature | None]:
            return (caller for caller in self._callers[key] if caller not in found)

        for key in keys:
            found.update(reachable(key, callers))
        return found


def _front(process: Process) -> list[Process]:
    """Its parts outside sequences and sums, each before those within it."""
    found = [process]
    for part in found:  # the list grows while it is read
        if not _is_barrier(part):
            found += parts_of(part)
    return found


def _is_barrier(process: Process) -> bool:
    return type(process) is Sum or (type(process) is Composition and process.operator == ".")


def _joins(process: Process) -> bool:
    """`block` is left out, since an agent's own text may have it."""
    if type(process) is Operator:
        return process.kind != "block"
    return type(process) is Composition and process.operator == "||"


class Misplaced(Exception):
    """The text of an agent has the `||` or the operator that is the argument."""


def explained(operator: Process, agent: Process, specification: Specification) -> InputError:
    """Names the first step or sum on a shortest way from an agent's start to the operator."""
    step: Process | None = None
    around: Process | None = None
    entered: set[Signature] = set()
    ways = [(agent, step, around)]
    for process, step, around in ways:  # the list grows while it is read
        if process is operator:
            break
        if type(process) is Call and process.signature not in entered:
            entered.add(process.signature)
            ways.append((specification.processes[process.signature].body, step, around))
        is_barrier, parts = _is_barrier(process), parts_of(process)
        for index, part in enumerate(parts):
            before = parts[0] if is_barrier and index else None
            ways.append((part, step or before, around or (process if is_barrier else None)))

    if step:
        where, cause = "after an action", f"it follows the step at {_place(step)}"
        cure = "no state can decide which agents there are: start them all in `init`, and let "
        cure += "one that begins later wait for an action"
    elif type(around) is Sum:
        where, cause = "inside a sum", f"it is reached from the sum at {_place(around)}"
        cure = "no sum variable can decide which agents there are: count them by recursion, as "
        cure += f"in {EXAMPLE}"
    else:
        where, cause = "inside a sequence", f"more follows it at {_place(around or agent)}"
        cure = "let what follows be an agent too, which waits for an action of the others"
    name = f"operator `{operator.kind}`" if type(operator) is Operator else "parallel operator `||`"
    return InputError(f"the {name} is not supported {where}", operator.at, f"{cause}; {cure}")


def _place(process: Process) -> str:
    return f"{process.at.line}:{process.at.column}"

"""Questions about the process equations as written: which repeat, can end, or are cut off."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Condition,
    Definition,
    Entry,
    MultiAction,
    Operator,
    Process,
    Signature,
    Specification,
    Sum,
    parts_of,
    subprocesses,
)
from wms_symbolic.network.agents.refinement import coarsest_partition, labelled
from wms_symbolic.network.parts import Agent


class Variant(NamedTuple):
    """A process equation in which the actions named in `blocked` have become `delta`."""

    signature: Signature
    blocked: frozenset[str]


def entry_names(operator: Operator) -> frozenset[str]:
    return frozenset(name for entry in operator.entries for name in entry.names)


def is_blocked(process: MultiAction, blocked: frozenset[str]) -> bool:
    return bool(blocked) and any(action.signature.name in blocked for action in process.actions)


class Definitions:
    """The equations, of which those that differ only in the names of processes count as one."""

    def __init__(self, processes: Mapping[Signature, Definition], initial: Process) -> None:
        self._processes = processes
        self._original = _originals(processes)
        self._returning: set[int] = set()  # calls, by identity
        if any(isinstance(definition.body, Call) for definition in processes.values()):
            self._find_returns(initial, {})
        self._ends: dict[Variant, bool] = {}
        self._waiting: dict[Variant, dict[Variant, None]] = {}

    def __getitem__(self, signature: Signature) -> Definition:
        return self._processes[signature]

    def variant(self, signature: Signature, blocked: frozenset[str]) -> Variant:
        return Variant(self._original[signature], blocked)

    def alias(self, call: Call) -> Call | None:
        """The call that is the whole body of the callee, if `call` just stands for that one."""
        body = self._processes[self._original[call.signature]].body
        return body if isinstance(body, Call) and id(call) not in self._returning else None

    def _find_returns(self, process: Process, entered: dict[Signature, bool]) -> None:
        """Finds the calls that lead back to a process through which they were first reached.

        If that is an alias, mCRL2 keeps it as a control point. It reads operands from the right.
        """
        if isinstance(process, Call):
            callee = self._original[process.signature]
            if callee not in entered:
                entered[callee] = True
                self._find_returns(self._processes[callee].body, entered)
                entered[callee] = False
            elif entered[callee]:
                self._returning.add(id(process))
        for part in reversed(parts_of(process)):
            self._find_returns(part, entered)

    def can_end(self, variant: Variant) -> bool:
        """Whether some path through the text terminates, whatever its conditions say."""
        if variant not in self._ends:
            self._ends[variant] = False
            pending = [variant]
            while pending:
                caller = pending.pop()
                body = self._processes[caller.signature].body
                if not self._ends[caller] and self._reaches_end(body, caller.blocked, caller):
                    self._ends[caller] = True
                    pending += self._waiting.pop(caller, ())
        return self._ends[variant]

    def _reaches_end(self, process: Process, blocked: frozenset[str], caller: Variant) -> bool:
        """Goes by what is known so far; `caller` is asked again if a callee turns out to end."""
        match process:
            case MultiAction():
                return not is_blocked(process, blocked)
            case Call(signature):
                callee = self.variant(signature, blocked)
                if not self.can_end(callee):
                    self._waiting.setdefault(callee, {})[caller] = None
                return self._ends[callee]
            case Operator("block"):
                blocked |= entry_names(process)
        decisive = not (isinstance(process, Composition) and process.operator != "+")
        for part in parts_of(process):
            if self._reaches_end(part, blocked, caller) == decisive:
                return decisive
        return not decisive


def _originals(processes: Mapping[Signature, Definition]) -> dict[Signature, Signature]:
    """Maps each equation that repeats an earlier one, up to names of processes, to that one."""
    callees: dict[Signature, list[Signature]] = {signature: [] for signature in processes}

    def glance(signature: Signature) -> Hashable:
        first = next(p for p in subprocesses(processes[signature].body) if not parts_of(p))
        actions = first.actions if isinstance(first, MultiAction) else ()
        return signature.sorts, *[action.signature.name for action in actions]

    def text(signature: Signature) -> Hashable:
        parameters, body, _ = processes[signature]
        return parameters, _shape(body, callees[signature])

    return coarsest_partition(labelled(processes, glance, text), callees)


def _shape(body: Process, callees: list[Signature]) -> Hashable:
    """The text in prefix order, with the processes that it calls moved to `callees`."""
    shape: list[object] = []
    for process in subprocesses(body):
        own: object
        match process:
            case MultiAction(own) | Sum(own) | Condition(own) | Composition(own):
                pass
            case Call():
                own = process.arguments
                callees.append(process.signature)
            case Operator():
                own = process.kind, tuple((entry.names, entry.result) for entry in process.entries)
        shape.append((type(process), own, len(parts_of(process))))
    return tuple(shape)


def switched_off(specification: Specification, agents: Sequence[Agent]) -> set[str]:
    """The actions that `init` can call for but that no agent has, and what they can become."""
    names: set[str] = set()
    entries: list[Entry] = []
    called: set[Signature] = set()
    bodies = [specification.initial]
    for process in chain.from_iterable(map(subprocesses, bodies)):  # the list grows meanwhile
        match process:
            case MultiAction(actions):
                names.update(action.signature.name for action in actions)
            case Call(signature) if signature not in called:
                called.add(signature)
                bodies.append(specification.processes[signature].body)
            case Operator():
                entries += process.entries
    for agent in agents:
        names.difference_update(a.signature.name for s in agent.summands for a in s.actions)
    while True:
        results = {e.result for e in entries if e.result and not names.isdisjoint(e.names)}
        if results <= names:
            return names
        names |= results

"""Typed process expressions and whole models, and walks over them. Equality ignores positions."""

from __future__ import annotations

import typing
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import field, replace

from wms_symbolic.errors import NOWHERE, Position
from wms_symbolic.language.trees.terms import DataSpecification, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import substitute
from wms_symbolic.records import record


class Signature(typing.NamedTuple):
    """Which of the possibly overloaded actions or processes of a name is meant."""

    name: str
    sorts: tuple[Sort, ...]


@record
class Action:
    signature: Signature
    arguments: tuple[Term, ...]
    at: Position = field(default=NOWHERE, compare=False, repr=False)


@record
class MultiAction:
    """`a | b | ...`; `tau` is the empty one."""

    actions: tuple[Action, ...]
    at: Position = field(default=NOWHERE, compare=False, repr=False)


@record
class Call:
    """Has an argument for every parameter: `P(x=1)` and `P()` are filled in."""

    signature: Signature
    arguments: tuple[Term, ...]
    at: Position = field(default=NOWHERE, compare=False, repr=False)


@record
class Sum:
    variables: tuple[Variable, ...]
    body: Process
    at: Position = field(default=NOWHERE, compare=False, repr=False)


@record
class Condition:
    guard: Term
    then: Process
    otherwise: Process | None
    at: Position = field(default=NOWHERE, compare=False, repr=False)


@record
class Composition:
    """A chain of one operator; brackets in the text stay as nesting. `delta` is the empty `+`."""

    operator: typing.Literal["+", ".", "||"]
    parts: tuple[Process, ...]
    at: Position = field(default=NOWHERE, compare=False, repr=False)


class Entry(typing.NamedTuple):
    """An element of an operator's set: `a`, `a|b`, `a -> b` or `a|b -> c`."""

    names: tuple[str, ...]
    result: str | None
    at: Position


@record
class Operator:
    kind: typing.Literal["allow", "block", "comm", "hide", "rename"]
    entries: tuple[Entry, ...]
    body: Process
    at: Position = field(default=NOWHERE, compare=False, repr=False)


Process: typing.TypeAlias = MultiAction | Call | Sum | Condition | Composition | Operator


class Definition(typing.NamedTuple):
    parameters: tuple[Variable, ...]
    body: Process
    at: Position


class Specification(typing.NamedTuple):
    """A whole model. Its `glob` variables occur free in the processes."""

    data: DataSpecification
    actions: tuple[Signature, ...]
    globals: tuple[Variable, ...]
    processes: Mapping[Signature, Definition]
    initial: Process


def parts_of(process: Process) -> tuple[Process, ...]:
    match process:
        case Composition():
            return process.parts
        case Condition(_, then, otherwise):
            return (then,) if otherwise is None else (then, otherwise)
        case Sum() | Operator():
            return (process.body,)
    return ()


def subprocesses(process: Process) -> Iterator[Process]:
    """`process` and all within it, in the order of the text. Calls are not followed."""
    pending = [process]
    while pending:
        yield (process := pending.pop())
        pending += reversed(parts_of(process))


def with_arguments(actions: Iterable[Action], change: Callable[[Term], Term]) -> tuple[Action, ...]:
    return tuple([Action(a.signature, tuple(map(change, a.arguments)), a.at) for a in actions])


def with_terms(process: Process, closed: Mapping[Variable, Term]) -> Process:
    """A copy, with closed terms in the place of these free variables."""
    match process:
        case MultiAction(actions):
            return MultiAction(with_arguments(actions, lambda t: substitute(t, closed)), process.at)
        case Call(signature, arguments):
            return Call(signature, tuple([substitute(t, closed) for t in arguments]), process.at)
        case Condition(guard, then, otherwise):
            branches = with_terms(then, closed), otherwise and with_terms(otherwise, closed)
            return Condition(substitute(guard, closed), *branches, process.at)
        case Composition(_, parts):
            return replace(process, parts=tuple([with_terms(part, closed) for part in parts]))
        case Sum(variables):
            closed = {v: term for v, term in closed.items() if v not in variables}
    return replace(process, body=with_terms(process.body, closed))

"""Follows control through the model's text, given the occurrences that happen.

    P = (x > 9) -> a . b . P + c . delta . d

Control arrives at `a`, under the guard `x > 9`. If `a` never happens, it is the *obstacle* before
`b`. That before `d` is `delta`. This sees what the front end drops before there are agents.
"""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Condition,
    MultiAction,
    Operator,
    Process,
    Signature,
    Specification,
    Sum,
    parts_of,
    subprocesses,
)

Operators: TypeAlias = tuple[Operator, ...]
"""Those around a part of the text, from the inside out."""

_FEW_GUARDS = 4  # a chain of `<>` may have thousands


@dataclass(eq=False)
class Guard:
    """One branch of a condition. It is `passed` if something in it is known to be offered."""

    condition: Condition
    holds: bool
    outer: Guard | None
    passed: bool = False


@dataclass(eq=False)
class Site:
    """An occurrence or a call in the equation of `process`, or in `init`.

    `guard` is the innermost since the last step. `previous` is the part of its equation that ends
    just before it. Control arrives there unless it has an `obstacle`, or nothing enters that.
    """

    node: MultiAction | Call
    process: Signature | None
    guard: Guard | None
    previous: Process | None
    obstacle: Process | None
    operators: Operators
    """Only those within its equation."""


@dataclass(eq=False)
class Equation:
    """`callers` are the sites that enter it, and `contexts` the operators that they do so in.

    If it is never entered, it has the contexts of the calls that control does not arrive at.
    """

    sites: list[Site] = field(default_factory=list)
    callers: dict[Site, None] = field(default_factory=dict)
    contexts: dict[frozenset[Position], Operators] = field(default_factory=dict)
    is_entered: bool = False
    obstacle: Process | None = None
    """If it is never entered, that before one of its calls; None if `init` leads to none."""
    is_started: bool = False
    """Whether one of its first steps is known to be offered."""


class _Way(NamedTuple):
    process: Signature | None
    guard: Guard | None = None
    previous: Process | None = None
    obstacle: Process | None = None
    operators: Operators = ()


class Flow:
    """It does not tell the calls of one process apart: that ends after all, or after none."""

    def __init__(self, specification: Specification, happened: Container[Position]) -> None:
        self._bodies = {key: one.body for key, one in specification.processes.items()}
        self._endings = _Endings(self._bodies, happened)
        self._written = _Endings(self._bodies, None)
        self.equations: dict[Signature | None, Equation] = {}
        self.sites: dict[Position, Site] = {}
        """Those of the occurrences."""
        self._obstacles: dict[Signature, Process | None] = {}
        for signature, body in (*self._bodies.items(), (None, specification.initial)):
            self.equations[signature] = Equation()
            self._walk(body, _Way(signature))
        self._enter()

    def arrives(self, site: Site) -> bool:
        return site.obstacle is None and self.equations[site.process].is_entered

    def obstacle(self, site: Site) -> Process | None:
        """An occurrence that never happens, `delta`, or a call that cannot end."""
        equation = self.equations[site.process]
        return site.obstacle if equation.is_entered else equation.obstacle

    def contexts(self, site: Site) -> list[Operators]:
        """All operators around a site, for each way in which control arrives there."""
        return [site.operators + outer for outer in self.equations[site.process].contexts.values()]

    def note_offered(self, site: Site) -> None:
        self.equations[site.process].is_started |= site.previous is None
        guard = site.guard
        while guard and not guard.passed:
            guard.passed, guard = True, guard.outer

    def guards(self, site: Site) -> list[Guard]:
        """The last few before a site in its equation that may never be passed, outermost first."""
        found, guard = list[Guard](), site.guard
        while guard and not guard.passed and len(found) < _FEW_GUARDS:
            found.append(guard)
            guard = guard.outer
        return found[::-1]

    def call_guards(self, site: Site) -> list[list[Guard]]:
        """Those on each way into the site's equation, if they may be why it is not offered."""
        found: list[list[Guard]] = []
        pending, seen = [site], set()
        for last in pending:  # the list grows while it is read
            equation = self.equations[last.process]
            if last.previous or equation.is_started or last.process is None:
                return []
            if equation not in seen:
                seen.add(equation)
                for caller in equation.callers:
                    if guards := self.guards(caller):
                        found.append(guards)
                    else:
                        pending.append(caller)
        return found

    def call_before(self, site: Site) -> Call | None:
        """One of the calls after which alone control arrives at a site, if that is so.

        Though its process ends elsewhere, it may never do so there.
        """
        found, pending = None, [site]
        seen = set[Equation]()
        for last in pending:  # the list grows while it is read
            equation = self.equations[last.process]
            if last.previous:
                if not (calls := _final_calls(last.previous)):
                    return None
                found = found or calls[0]
            elif equation.is_started or last.process is None:
                return None
            elif equation not in seen:
                seen.add(equation)
                pending += equation.callers
        return found

    def _walk(self, process: Process, way: _Way) -> None:
        match process:
            case MultiAction() | Call():
                self.equations[way.process].sites.append(site := Site(process, *way))
                if isinstance(process, MultiAction):
                    self.sites[process.at] = site
            case Composition(".", parts):
                for part in parts:
                    self._walk(part, way)
                    obstacle = way.obstacle or self._obstacle(part)
                    way = _Way(way.process, None, part, obstacle, way.operators)
            case Composition(_, parts):
                for part in parts:
                    self._walk(part, way)
            case Condition():
                for part, holds in zip(parts_of(process), (True, False), strict=False):
                    self._walk(part, way._replace(guard=Guard(process, holds, way.guard)))
            case Operator(body=body):
                self._walk(body, way._replace(operators=(process, *way.operators)))
            case Sum(body=body):
                self._walk(body, way)

    def _obstacle(self, process: Process) -> Process | None:
        """What keeps a process from ending, if anything does."""
        if self._endings.ends(process):
            return None
        if isinstance(process, MultiAction):
            return process
        if isinstance(process, Call):
            signature = process.signature
            if not self._written.ends(process):
                return process
            if signature not in self._obstacles:
                self._obstacles[signature] = None
                self._obstacles[signature] = self._obstacle(self._bodies[signature])
            return self._obstacles[signature] or process
        parts = list(parts_of(process))
        if not (isinstance(process, Composition) and process.operator == "."):
            parts = [part for part in parts if self._written.ends(part)] or parts
        obstacles = [obstacle for part in parts if (obstacle := self._obstacle(part))]
        if isinstance(process, Composition) and process.operator == "+":
            obstacles.sort(key=lambda obstacle: not isinstance(obstacle, MultiAction))
        return obstacles[0] if obstacles else process

    def _enter(self) -> None:
        start = self.equations[None]
        start.contexts[frozenset()], start.is_entered = (), True
        pending = [(start, start.contexts[frozenset()])]
        for arriving in (True, False):
            for equation, outer in pending:  # the list grows while it is read
                for site, callee in self._calls(equation):
                    if arriving and site.obstacle is None:
                        callee.callers[site], callee.is_entered = None, True
                    elif arriving or callee.is_entered:
                        continue
                    callee.obstacle = callee.obstacle or self.obstacle(site)
                    operators = site.operators + outer
                    key = frozenset([operator.at for operator in operators])
                    if key not in callee.contexts:
                        callee.contexts[key] = operators
                        pending.append((callee, operators))

    def _calls(self, equation: Equation) -> Iterator[tuple[Site, Equation]]:
        for site in equation.sites:
            if isinstance(site.node, Call):
                yield site, self.equations[site.node.signature]


def _final_calls(process: Process) -> list[Call]:
    if isinstance(process, Call):
        return [process]
    is_sequence = isinstance(process, Composition) and process.operator == "."
    parts = parts_of(process)[-1:] if is_sequence else parts_of(process)
    return [call for part in parts for call in _final_calls(part)]


class _Endings:
    """Which parts of the text can end by steps that `happened`, or by any if that is None."""

    def __init__(
        self, bodies: dict[Signature, Process], happened: Container[Position] | None
    ) -> None:
        self._happened = happened
        self._ending: set[Signature] = set()
        self._known: dict[int, bool] = {}
        callers: dict[Signature, dict[Signature, None]] = {signature: {} for signature in bodies}
        for signature, body in bodies.items():
            for part in subprocesses(body):
                if isinstance(part, Call):
                    callers[part.signature][signature] = None
        pending = dict.fromkeys(bodies)
        while pending:
            signature, _ = pending.popitem()
            if signature not in self._ending and self.ends(bodies[signature]):
                self._ending.add(signature)
                pending.update(callers[signature])
            self._known.clear()

    def ends(self, process: Process) -> bool:
        if isinstance(process, MultiAction):
            return self._happened is None or process.at in self._happened
        if isinstance(process, Call):
            return process.signature in self._ending
        if id(process) not in self._known:
            needs_all = isinstance(process, Composition) and process.operator != "+"
            answers = [self.ends(part) for part in parts_of(process)]
            self._known[id(process)] = all(answers) if needs_all else any(answers)
        return self._known[id(process)]

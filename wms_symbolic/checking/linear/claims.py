"""Gives the quantifiers of a linear-time formula their values.

exists j: Nat. val(j < 2) && F {run(j)}        becomes        F {run(0)} || F {run(1)}
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from types import MappingProxyType
from typing import Literal, TypeAlias

from wms_symbolic.checking.arenas.label_sets import NOTHING
from wms_symbolic.checking.arenas.predicates import state_expression
from wms_symbolic.checking.formulas.normal_form import (
    Environment,
    Junction,
    Modal,
    Node,
    Quantified,
    Test,
    condition,
)
from wms_symbolic.checking.game.action_formulas import Actions
from wms_symbolic.checking.linear.linear_form import LinearForm, Next, Operator, Temporal
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees import formulas, terms
from wms_symbolic.system.transition_system import StepError

Kind: TypeAlias = Literal["state", "step", "unknown", "&&", "||", "X"] | Operator

_NO_VALUES: Environment = MappingProxyType({})


class Claim:
    """A formula without variables. `&&` without parts is true, and `||` is false.

    It is `timeless` if it is about one position. A leaf has a `meaning`, which is the same for
    leaves that say the same: a term over the state, the steps that it selects, or the error that
    leaves it unknown. Unless it is a result of simplifying, it is an instance of `node`.
    """

    node: Node

    def __init__(self, kind: Kind, parts: Iterable[Claim] = (), meaning: Hashable = None) -> None:
        self.kind: Kind = kind
        self.parts = tuple(parts)
        self.meaning = meaning
        self.environment = _NO_VALUES
        self.timeless: bool = kind not in "XUWRM" and all(part.timeless for part in self.parts)

    def is_constant(self, truth: bool) -> bool:
        return not self.parts and self.kind == ("&&" if truth else "||")

    @property
    def eventually(self) -> Claim | None:
        """The `f` of `F f`."""
        return self.parts[1] if self.kind == "U" and self.parts[0].is_constant(True) else None

    @property
    def always(self) -> Claim | None:
        """The `f` of `G f`."""
        return self.parts[1] if self.kind == "R" and self.parts[0].is_constant(False) else None


class Claims:
    """`root` is the negated property, for one arena. `size` counts its parts."""

    def __init__(self, form: LinearForm, actions: Actions) -> None:
        self._form = form
        self._actions = actions
        self._arena = actions.alphabet.arena
        self._made: dict[object, Claim] = {}
        self.size = 0
        self.folded: set[Node] = set()
        """The premises with an instance that may be true, and that a constant made needless."""
        self._at_start = set(reachable(form.root, _at_same_position))
        self.root = self._claim(form.root, {})

    def _claim(self, node: Node, environment: Environment) -> Claim:
        key = node, *[environment[number] for number in node.free]
        if key not in self._made:
            self._grow(1, self._form.root)
            try:
                claim = self._build(node, environment)
            except StepError:
                raise
            except EvaluationError as error:
                claim = _unknown(error)
            if not hasattr(claim, "node"):
                claim.node, claim.environment = node, environment
            self._made[key] = claim
        return self._made[key]

    def _grow(self, size: int, node: Node) -> None:
        self._arena.tick()
        self.size += size
        if self.size > (most := self._arena.tuning.linear_parts):
            raise Undecided(
                f"the formula has more than {most:,} parts once its quantifiers are written out",
                node.origin.formula.at,
                "narrow their guards, or put a quantifier inside `val(...)` or `{...}`",
            )

    def _build(self, node: Node, environment: Environment) -> Claim:
        if node.reads and isinstance(node.origin.formula, formulas.Val):
            return self._predicate(node, environment)
        match node:
            case Test():
                return _constant(node.holds(environment))
            case Next():
                return Claim("X", [self._claim(node.body, environment)])
            case Modal():
                selected = self._actions.estimate(node.action, environment)
                return Claim("step", meaning=(node.conjunctive, *selected))
            case Temporal():
                return Claim(
                    node.operator, [self._claim(one, environment) for one in node.operands]
                )
            case Junction():
                return self._junction(node, environment)
        assert isinstance(node, Quantified)
        return self._quantified(node, environment)

    def _junction(self, node: Junction, environment: Environment) -> Claim:
        claim = self._gate(node.conjunctive, [(part, environment) for part in node.parts])
        for premise in filter(self._form.conditions.__contains__, node.parts):
            own = self._claim(premise, environment)
            if own not in claim.parts and not own.is_constant(False):
                self.folded.add(premise)
        return claim

    def _predicate(self, node: Node, environment: Environment) -> Claim:
        own = {number: environment[number] for number in node.free}
        term = state_expression(self._form, condition(node, True), own).term
        if isinstance(term, terms.Literal):
            return _constant(bool(term.value))
        return Claim("state", meaning=term)

    def _quantified(self, node: Quantified, environment: Environment) -> Claim:
        values, doubt, decided, near = self._actions.ranges.of(node, environment)
        if node.logical and node.reads and (doubt or len(values) > self._arena.tuning.few_values):
            return self._predicate(node, environment)
        self._grow(len(values), node)
        cases = [(node.body, {**environment, node.number: value}) for value in values]
        claim = self._gate(node.conjunctive, cases)
        if claim.is_constant(not node.conjunctive):
            return claim
        if decided:
            return _constant(not node.conjunctive)
        if near:
            ever = _constant(not node.conjunctive), self._no_step(node.conjunctive)
            rest = Claim("R" if node.conjunctive else "U", ever)
        elif doubt is not None:
            rest = _unknown(doubt)
        elif self._arena.complete or node in self._at_start:
            return claim
        elif node.logical:
            return self._predicate(node, environment) if node.reads and not claim.parts else claim
        else:
            rest = self._no_step(node.conjunctive)
        rest.node, rest.environment = node, environment
        return Claim(claim.kind, [*claim.parts, rest])

    def _no_step(self, negated: bool) -> Claim:
        """`{false}` or `!{false}`, which stands for the values that matter only beyond the arena.

        Unlike a constant, it is settled nowhere but at the arena's own steps.
        """
        return Claim("step", meaning=(negated, self._actions.alphabet.select(NOTHING), None))

    def _gate(self, conjunctive: bool, cases: Iterable[tuple[Node, Environment]]) -> Claim:
        """A constant that decides it guards the parts after it, and stands for it."""
        parts = []
        for node, environment in cases:
            part = self._claim(node, environment)
            if part.is_constant(not conjunctive):
                return part
            if not part.is_constant(conjunctive):
                parts.append(part)
        return Claim("&&" if conjunctive else "||", parts)


def _at_same_position(node: Node) -> Iterable[Node]:
    if isinstance(node, Junction):
        return node.parts
    return [node.body] if isinstance(node, Quantified) else []


def _constant(truth: bool) -> Claim:
    return Claim("&&" if truth else "||")


def _unknown(error: InputError) -> Claim:
    return Claim("unknown", meaning=error)

"""Typed modal formulas. Nodes are compared by identity; `at` and `end` delimit their text."""

from __future__ import annotations

import typing
from collections.abc import Mapping
from types import MappingProxyType

from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import Action
from wms_symbolic.language.trees.terms import DataSpecification, Term, Variable
from wms_symbolic.records import node


@node
class Node:
    at: Position
    end: int


@node
class Val(Node):
    """`val(term)`, `true` or `false`, in a state or an action formula."""

    term: Term


@node
class Match(Node):
    """The action formula that holds for just this multi-action; `tau` is the empty one."""

    actions: tuple[Action, ...]


@node
class Connective(Node):
    """`!` has one part, `=>` has two, and `&&` and `||` two or more.

    Only a linear-time formula has `X`, `F` and `G`, with one part, and `U`, `W` and `R`, with two.
    """

    operator: typing.Literal["!", "&&", "||", "=>", "X", "F", "G", "U", "W", "R"]
    parts: tuple[Formula, ...]


@node
class Quantifier(Node):
    kind: typing.Literal["forall", "exists"]
    variables: tuple[Variable, ...]
    body: Formula


@node
class Regular(Node):
    """`.` and `+` have two or more parts; `*`, and `++` for postfix plus, have one."""

    operator: typing.Literal[".", "+", "*", "++"]
    parts: tuple[Regular | Formula, ...]


@node
class Modality(Node):
    kind: typing.Literal["box", "diamond"]
    path: Regular | Formula
    body: Formula


@node
class Fixpoint(Node):
    kind: typing.Literal["mu", "nu"]
    name: str
    parameters: tuple[Variable, ...]
    initial: tuple[Term, ...]
    body: Formula


@node
class Recursion(Node):
    """Refers to the nearest enclosing fixpoint of this name."""

    name: str
    arguments: tuple[Term, ...]


Formula: typing.TypeAlias = Val | Match | Connective | Quantifier | Modality | Fixpoint | Recursion


class Property(typing.NamedTuple):
    """A monotone state formula, whose only free variables are those of the state.

    `data` is the model's own object unless the file declares more, and then it holds both.
    `places` has an agent's number and an index in its local state for each variable of the state.
    """

    formula: Formula
    data: DataSpecification
    places: Mapping[Variable, tuple[int, int]] = MappingProxyType({})


Fairness: typing.TypeAlias = typing.Literal["weak", "strong"] | None


class LinearProperty(typing.NamedTuple):
    """A linear-time formula, with `data` and `places` as in a `Property`."""

    formula: Formula
    data: DataSpecification
    places: Mapping[Variable, tuple[int, int]]
    fairness: Fairness

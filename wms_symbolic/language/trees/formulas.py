"""Typed modal formulas. Nodes are compared by identity; `at` and `end` delimit their text."""

from __future__ import annotations

import typing
from dataclasses import dataclass

from wms_symbolic.errors import Position
from wms_symbolic.language.trees.processes import Action
from wms_symbolic.language.trees.terms import DataSpecification, Term, Variable


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    at: Position
    end: int


@dataclass(frozen=True, slots=True, eq=False)
class Val(Node):
    """`val(term)`, `true` or `false`, in a state or an action formula."""

    term: Term


@dataclass(frozen=True, slots=True, eq=False)
class Match(Node):
    """The action formula that holds for just this multi-action; `tau` is the empty one."""

    actions: tuple[Action, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Connective(Node):
    """`!` has one part, `=>` has two, and `&&` and `||` two or more."""

    operator: typing.Literal["!", "&&", "||", "=>"]
    parts: tuple[Formula, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Quantifier(Node):
    kind: typing.Literal["forall", "exists"]
    variables: tuple[Variable, ...]
    body: Formula


@dataclass(frozen=True, slots=True, eq=False)
class Regular(Node):
    """`.` and `+` have two or more parts; `*`, and `++` for postfix plus, have one."""

    operator: typing.Literal[".", "+", "*", "++"]
    parts: tuple[Regular | Formula, ...]


@dataclass(frozen=True, slots=True, eq=False)
class Modality(Node):
    kind: typing.Literal["box", "diamond"]
    path: Regular | Formula
    body: Formula


@dataclass(frozen=True, slots=True, eq=False)
class Fixpoint(Node):
    kind: typing.Literal["mu", "nu"]
    name: str
    parameters: tuple[Variable, ...]
    initial: tuple[Term, ...]
    body: Formula


@dataclass(frozen=True, slots=True, eq=False)
class Recursion(Node):
    """Refers to the nearest enclosing fixpoint of this name."""

    name: str
    arguments: tuple[Term, ...]


Formula: typing.TypeAlias = Val | Match | Connective | Quantifier | Modality | Fixpoint | Recursion


class Property(typing.NamedTuple):
    """A closed, monotone state formula.

    `data` is the model's own object unless the file declares more, and then it holds both.
    """

    formula: Formula
    data: DataSpecification

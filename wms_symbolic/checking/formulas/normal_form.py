"""The nodes of a formula in normal form: negation only at the leaves, and no regular expressions.

State and action formulas share these nodes. Every binder has a number of its own, so one flat
environment serves all scopes. Nodes are compared by identity and may be shared.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from operator import attrgetter
from typing import Final, NamedTuple, TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.data.values.building import disjunction
from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import EvaluationError
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.processes import Signature
from wms_symbolic.language.trees.terms import BOOL, Binder, Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import conjunction, free_variables, negation
from wms_symbolic.network.parts import shape_of

Environment: TypeAlias = Mapping[int, Value]

ORDERINGS = ("<", "<=", ">", ">=")


class Expression:
    """A data term. `numbers` gives the binder of each of its free variables."""

    def __init__(self, term: Term, scope: Mapping[Variable, int], evaluator: Evaluator) -> None:
        self.term = term
        self.evaluator = evaluator
        self.numbers = {v: scope[v] for v in sorted(free_variables(term), key=scope.__getitem__)}
        self.free = frozenset(self.numbers.values())
        self.variable = scope[term] if isinstance(term, Variable) else None

    def value(self, environment: Environment) -> Value:
        if self.variable is not None:
            return environment[self.variable]
        return self._function(*[environment[number] for number in self.numbers.values()])

    def known(self, environment: Environment) -> bool:
        return environment.keys() >= self.free

    def value_if_known(self, environment: Environment) -> Value | None:
        with suppress(EvaluationError):
            return self.value(environment) if self.known(environment) else None
        return None

    @cached_property
    def _function(self) -> Callable[..., Value]:
        if self.numbers:
            return self.evaluator.compile(self.term, tuple(self.numbers))
        term = self.term
        value = term.value if isinstance(term, Literal) else self.evaluator.value(term)
        return lambda: value


class Origin(NamedTuple):
    """The user's subformula that a node stands for, or whose negation it stands for."""

    formula: formulas.Node
    negated: bool


class Node:
    """`mentions` are the free variables in the node's own text, `calls` the free fixpoints.

    A node is `plain` if it has no fixpoint with parameters in it, and is `data` if it is made of
    tests, predicates and junctions alone. It is `logical` if it may have quantifiers besides those.
    `reads` has the variables of the state in its own text.
    """

    data = logical = False

    def __init__(self, origin: Origin, parts: Iterable[Node], mentions: Iterable[int] = ()) -> None:
        self.origin = origin
        self.parts: tuple[Node, ...] = tuple(parts)
        self.mentions: frozenset[int] = frozenset(mentions).union(*[p.mentions for p in self.parts])
        self.calls: frozenset[Equation] = frozenset().union(*[p.calls for p in self.parts])
        self.reads: frozenset[Variable] = frozenset().union(*[p.reads for p in self.parts])
        self.plain: bool = all(part.plain for part in self.parts)

    @cached_property
    def free(self) -> tuple[int, ...]:
        """The variables on which its truth depends. Ask only once the whole formula is built."""
        return tuple(sorted(self.mentions.union(*[called.closure for called in self.calls])))


class Test(Node):
    """Holds if the expression's value is `expected`."""

    data = logical = True

    def __init__(self, origin: Origin, expression: Expression, expected: bool) -> None:
        super().__init__(origin, (), expression.free)
        self.expression = expression
        self.expected = expected

    def holds(self, environment: Environment) -> bool:
        """Raises EvaluationError for a stuck term, also one that a label gave to a variable."""
        return bool(self.expression.value(environment)) == self.expected

    @cached_property
    def comparison(self) -> tuple[str, Expression, Expression] | None:
        whole = self.expression
        match whole.term:
            case Builtin(operator, operands) if operator in ("==", "!=", *ORDERINGS):
                left, right = (Expression(t, whole.numbers, whole.evaluator) for t in operands)
                return operator, left, right
        return None


class Predicate(Node):
    """Holds in the states where the term, which `reads` some of their variables, is `expected`."""

    data = logical = True

    def __init__(
        self, origin: Origin, term: Term, scope: Mapping[Variable, int], expected: bool
    ) -> None:
        variables = free_variables(term)
        super().__init__(origin, (), [scope[v] for v in variables if v in scope])
        self.reads = variables.difference(scope)
        self.term = term
        self.expected = expected


# An action's signature and arguments; None stands for any value.
ActionPattern: TypeAlias = tuple[Signature, tuple[Expression | None, ...]]


def known_arguments(action: ActionPattern, environment: Environment) -> dict[int, Value]:
    """By their positions, those with a value that no other value is equal to."""
    signature, arguments = action
    values = {
        position: argument.value_if_known(environment)
        for position, argument in enumerate(arguments)
        if argument and not argument.evaluator.sorts.doubts(signature.sorts[position])
    }
    return {position: value for position, value in values.items() if value is not None}


class Pattern(Node):
    """The labels that are these actions if `expected`, and otherwise all other labels."""

    def __init__(self, origin: Origin, actions: tuple[ActionPattern, ...], expected: bool) -> None:
        self.arguments = [a for _, arguments in actions for a in arguments if a is not None]
        super().__init__(origin, (), [n for argument in self.arguments for n in argument.free])
        self.actions = actions
        self.shape = shape_of(signature for signature, _ in actions)
        self.expected = expected


class Junction(Node):
    """Tests come first and predicates next, since they guard the other parts."""

    def __init__(self, origin: Origin, conjunctive: bool, parts: Iterable[Node]) -> None:
        super().__init__(
            origin, sorted(parts, key=lambda part: (not part.data, part.data and bool(part.reads)))
        )
        self.conjunctive = conjunctive
        self.data = all(part.data for part in self.parts)
        self.logical = all(part.logical for part in self.parts)

    def operands(self) -> list[Node]:
        """The parts, with those of nested junctions of the same kind in their place."""
        found: list[Node] = []
        for part in self.parts:
            same = isinstance(part, Junction) and part.conjunctive == self.conjunctive
            found += part.operands() if isinstance(part, Junction) and same else [part]
        return list(dict.fromkeys(found))


class Quantified(Node):
    """`forall` if conjunctive, otherwise `exists`, over one variable."""

    def __init__(
        self, origin: Origin, conjunctive: bool, variable: Variable, number: int, body: Node
    ) -> None:
        super().__init__(origin, (body,))
        self.mentions -= {number}
        self.conjunctive = conjunctive
        self.variable = variable
        self.number = number
        self.body = body
        self.logical = body.logical


class Modal(Node):
    """A box if conjunctive, otherwise a diamond, over one step."""

    def __init__(self, origin: Origin, conjunctive: bool, action: Node, body: Node) -> None:
        super().__init__(origin, (action, body))
        self.conjunctive = conjunctive
        self.action = action
        self.body = body


class Equation:
    """A fixpoint. `rank` grows with nesting, and is even for a greatest fixpoint.

    `outer_parameters` are those of the enclosing fixpoints. `body`, and the `entry` where the
    fixpoint is written, are set once they are built.
    """

    body: Node
    entry: Call

    def __init__(
        self, depth: int, greatest: bool, parameters: tuple[int, ...], outer: frozenset[int]
    ) -> None:
        self.rank = 2 * depth + (not greatest)
        self.greatest = greatest
        self.parameters = parameters
        self.outer_parameters = outer

    @cached_property
    def closure(self) -> tuple[int, ...]:
        """The variables bound outside it on which it depends."""
        outer = [called.closure for called in self.body.calls if called is not self]
        return tuple(sorted(self.body.mentions.difference(self.parameters).union(*outer)))

    @cached_property
    def bounded(self) -> bool:
        """Whether it and all that it leads to are free of parameters, and so of few instances."""
        return (
            self.body.plain
            and not self.parameters
            and self.outer_parameters.isdisjoint(self.closure)
            and all(called.bounded for called in self.body.calls if called is not self)
        )


class Call(Node):
    """An instance of a fixpoint: where it is written if `enters`, otherwise a recursion."""

    def __init__(
        self, origin: Origin, equation: Equation, arguments: tuple[Expression, ...], enters: bool
    ) -> None:
        super().__init__(origin, (equation.body,) if enters else ())
        self.mentions = self.mentions.difference(equation.parameters).union(
            *[argument.free for argument in arguments]
        )
        self.calls = self.calls - {equation} if enters else frozenset([equation])
        self.plain = self.plain and not arguments
        self.equation = equation
        self.arguments = arguments
        self.enters = enters
        if enters:
            equation.entry = self


def condition(node: Node, truth: bool) -> Term:
    """The term that holds just if the logical node has this truth value."""
    if isinstance(node, Test | Predicate):
        term = node.expression.term if isinstance(node, Test) else node.term
        return term if node.expected == truth else negation(term)
    if isinstance(node, Quantified):
        kind: Final = "forall" if node.conjunctive == truth else "exists"
        variables, body = (node.variable,), condition(node.body, truth)
        if isinstance(body, Binder) and body.kind == kind and node.variable not in body.variables:
            return Binder(kind, variables + body.variables, body.body, BOOL, node.origin.formula.at)
        return Binder(kind, variables, body, BOOL, node.origin.formula.at)
    assert isinstance(node, Junction)
    terms = [condition(part, truth) for part in node.parts]
    return conjunction(terms) if node.conjunctive == truth else disjunction(terms)


def descendants(root: Node) -> Iterator[Node]:
    """`root` and every node in it, once each."""
    return reachable(root, attrgetter("parts"))

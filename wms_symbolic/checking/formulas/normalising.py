"""Turns a formula as written into its normal form.

    !<true*.a>true       becomes       nu X. [a]false && [true]X

It also moves quantifiers to where they are cheapest to decide.
"""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeVar

from wms_symbolic.checking.formulas.needed_parameters import needed_parameters
from wms_symbolic.checking.formulas.normal_form import (
    Call,
    Equation,
    Expression,
    Junction,
    Modal,
    Node,
    Origin,
    Pattern,
    Predicate,
    Quantified,
    Test,
    descendants,
)
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import Builtin, Literal, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables

_Term = TypeVar("_Term", bound=Term)


class Scope(NamedTuple):
    """What is bound where a subformula stands. `box` is None outside action formulas.

    A parameter that is not needed is not among the `numbers`.
    """

    numbers: Mapping[Variable, int]
    equations: Mapping[str, tuple[Equation, formulas.Fixpoint]]
    parameters: frozenset[int] = frozenset()
    depth: int = 0
    box: bool | None = None


class NormalForm:
    """A state or action formula as `root`.

    `variables` has each binder's variable by number. `premises` has, for each action whose steps
    the formula sets a demand on, the action formula that matches all its instances. `places` are
    those of the variables of the state.
    """

    def __init__(
        self,
        formula: formulas.Formula,
        evaluator: Evaluator,
        action: bool = False,
        places: Mapping[Variable, tuple[int, int]] = MappingProxyType({}),
    ) -> None:
        self.formula = formula
        self.places = places
        self.evaluator = evaluator
        self.variables: list[Variable] = []
        self.premises: list[Node] = []
        self._needed = needed_parameters(formula, evaluator)
        self.root = self._formula(formula, False, Scope({}, {}, box=False if action else None))
        self.has_modality = any(isinstance(node, Modal) for node in descendants(self.root))

    def _formula(self, formula: formulas.Formula, negated: bool, scope: Scope) -> Node:
        origin = Origin(formula, negated)
        match formula:
            case formulas.Val(term=term):
                return self._test(origin, self._cleared(term, scope), not negated, scope)
            case formulas.Match():
                return self._pattern(formula, negated, scope)
            case formulas.Connective(operator="!", parts=(part,)):
                return self._formula(part, not negated, scope)
            case formulas.Connective(operator="=>", parts=(premise, conclusion)):
                parts = [
                    self._formula(premise, not negated, scope),
                    self._formula(conclusion, negated, scope),
                ]
                return Junction(origin, negated, parts)
            case formulas.Connective(operator=operator):
                parts = [self._formula(part, negated, scope) for part in formula.parts]
                return Junction(origin, (operator == "&&") != negated, parts)
            case formulas.Quantifier(kind=kind, variables=variables):
                numbers, inner = self._bind(variables, scope)
                node = self._formula(formula.body, negated, inner)
                quantify = self._quantify if scope.box is None else self._quantify_action
                for number in reversed(numbers):
                    node = quantify(origin, (kind == "forall") != negated, number, node)
                return node
            case formulas.Modality(kind=kind, path=path, body=body):
                if isinstance(body, formulas.Val) and isinstance(body.term, Literal):
                    # A bare `false` would explain nothing, so it stands for the whole modality.
                    after = self._test(origin, body.term, not negated, scope)
                else:
                    after = self._formula(body, negated, scope)
                return self._path(origin, (kind == "box") != negated, path, after, scope)
            case formulas.Fixpoint(kind=kind, name=name):
                visible = {v: n for v, n in scope.numbers.items() if v not in formula.parameters}
                parameters = self._kept(formula, formula.parameters)
                numbers, inner = self._bind(parameters, scope._replace(numbers=visible))
                greatest = (kind == "nu") != negated
                equation = Equation(scope.depth, greatest, numbers, scope.parameters)
                inner = inner._replace(
                    equations={**scope.equations, name: (equation, formula)},
                    parameters=scope.parameters.union(numbers),
                    depth=scope.depth + 1,
                )
                equation.body = self._formula(formula.body, negated, inner)
                initial = self._expressions(self._kept(formula, formula.initial), scope)
                return Call(origin, equation, initial, True)
            case formulas.Recursion(name=name, arguments=terms):
                equation, fixpoint = scope.equations[name]
                arguments = self._expressions(self._kept(fixpoint, terms), scope)
                return Call(origin, equation, arguments, False)

    def _kept(self, fixpoint: formulas.Fixpoint, terms: tuple[_Term, ...]) -> tuple[_Term, ...]:
        """Of a term per parameter, those for the needed ones."""
        return tuple(term for index, term in enumerate(terms) if (fixpoint, index) in self._needed)

    def _cleared(self, term: Term, scope: Scope) -> Term:
        """Without the parameters that are not needed."""
        is_clear = all(v in scope.numbers or v in self.places for v in free_variables(term))
        return term if is_clear else self.evaluator.simplify(term)

    def _bind(self, variables: tuple[Variable, ...], scope: Scope) -> tuple[tuple[int, ...], Scope]:
        numbers = tuple(range(len(self.variables), len(self.variables) + len(variables)))
        self.variables += variables
        bound = dict(zip(variables, numbers, strict=True))
        return numbers, scope._replace(numbers={**scope.numbers, **bound})

    def _expressions(self, terms: tuple[Term, ...], scope: Scope) -> tuple[Expression, ...]:
        cleared = (self._cleared(term, scope) for term in terms)
        return tuple(Expression(term, scope.numbers, self.evaluator) for term in cleared)

    def _test(self, origin: Origin, term: Term, expected: bool, scope: Scope) -> Node:
        """Takes Boolean connectives apart, so that each comparison can bound a quantifier."""
        match term:
            case Builtin("!", (operand,)):
                return self._test(origin, operand, not expected, scope)
            case Builtin("&&" | "||" | "=>" as operator, (left, right)):
                parts = [
                    self._test(origin, left, expected != (operator == "=>"), scope),
                    self._test(origin, right, expected, scope),
                ]
                return Junction(origin, (operator == "&&") == expected, parts)
        if any(variable in self.places for variable in free_variables(term)):
            return Predicate(origin, term, scope.numbers, expected)
        return Test(origin, Expression(term, scope.numbers, self.evaluator), expected)

    def _pattern(self, match: formulas.Match, negated: bool, scope: Scope) -> Node:
        actions = tuple((a.signature, self._expressions(a.arguments, scope)) for a in match.actions)
        pattern = Pattern(Origin(match, negated), actions, not negated)
        if scope.box and actions and not negated:
            instances: Node = pattern
            for number in sorted(pattern.mentions, reverse=True):
                instances = self._quantify_action(pattern.origin, False, number, instances)
            self.premises.append(instances)
        return pattern

    def _path(
        self,
        origin: Origin,
        box: bool,
        path: formulas.Regular | formulas.Formula,
        after: Node,
        scope: Scope,
    ) -> Node:
        """`[path]after` or `<path>after`."""
        if not isinstance(path, formulas.Regular):
            action = self._formula(path, False, scope._replace(box=box))
            return self._modal(origin, box, action, after, scope)
        if path.operator == ".":
            for part in reversed(path.parts):
                after = self._path(origin, box, part, after, scope)
            return after
        if path.operator == "+":
            choices = [self._path(origin, box, part, after, scope) for part in path.parts]
            return Junction(origin, box, choices)
        equation = Equation(scope.depth, box, (), scope.parameters)
        again = Call(origin, equation, (), False)
        inner = scope._replace(depth=scope.depth + 1)
        if path.operator == "*":
            once_more = self._path(origin, box, path.parts[0], again, inner)
            equation.body = Junction(origin, box, [after, once_more])
        else:
            stop_or_go = Junction(origin, box, [after, again])
            equation.body = self._path(origin, box, path.parts[0], stop_or_go, inner)
        return Call(origin, equation, (), True)

    def _modal(self, origin: Origin, box: bool, action: Node, after: Node, scope: Scope) -> Node:
        """Takes out an `exists` that each instance of a fixpoint would try on all labels."""
        varies = not scope.parameters.isdisjoint(action.mentions)
        if varies and isinstance(action, Quantified) and not action.conjunctive:
            inner = self._modal(origin, box, action.body, after, scope)
            return self._quantify(origin, box, action.number, inner)
        return Modal(origin, box, action, after)

    def _quantify(self, origin: Origin, universal: bool, number: int, body: Node) -> Node:
        """Gives a quantifier of their own to operands that mention other variables."""
        if number not in body.mentions:
            return body
        if isinstance(body, Junction) and body.conjunctive == universal and not body.data:
            groups = grouped(body.operands(), lambda part: part.mentions)
            if len(groups) > 1:
                bodies = (
                    Junction(body.origin, universal, parts) if len(parts) > 1 else parts[0]
                    for parts in groups.values()
                )
                quantified = [self._quantify(origin, universal, number, one) for one in bodies]
                return Junction(origin, universal, quantified)
        elif isinstance(body, Junction) and not body.logical:
            # Without the rest, the data language may be able to decide it.
            using = [part for part in body.operands() if number in part.mentions]
            if all(part.logical for part in using):
                rest = [part for part in body.operands() if part not in using]
                inner = Junction(body.origin, body.conjunctive, using)
                quantifier = self._quantify(origin, universal, number, inner)
                return Junction(origin, body.conjunctive, [quantifier, *rest])
        return Quantified(origin, universal, self.variables[number], number, body)

    def _quantify_action(self, origin: Origin, universal: bool, number: int, body: Node) -> Node:
        """Pushes the quantifier in, so that `exists d. a(d)` is decided by the name alone."""
        if isinstance(body, Junction):
            using = [part for part in body.parts if number in part.mentions]
            if body.conjunctive == universal or len(using) == 1:
                parts = [self._quantify_action(origin, universal, number, p) for p in body.parts]
                return Junction(body.origin, body.conjunctive, parts)
        elif isinstance(body, Pattern) and body.expected != universal:
            return self._wildcard(body, number) or self._quantify(origin, universal, number, body)
        return self._quantify(origin, universal, number, body)

    def _wildcard(self, pattern: Pattern, number: int) -> Pattern | None:
        """The pattern with any value in place of a variable, if that means the same."""
        uses = [
            (argument, sort)
            for signature, arguments in pattern.actions
            for argument, sort in zip(arguments, signature.sorts, strict=True)
            if argument is not None and number in argument.free
        ]
        names = {signature.name for signature, _ in pattern.actions}
        if len(uses) != 1 or len(names) < len(pattern.actions):
            return None
        use, sort = uses[0]
        if use.variable is None or use.term.sort != sort:
            return None
        actions = tuple(
            (signature, tuple(None if argument is use else argument for argument in arguments))
            for signature, arguments in pattern.actions
        )
        return Pattern(pattern.origin, actions, pattern.expected)

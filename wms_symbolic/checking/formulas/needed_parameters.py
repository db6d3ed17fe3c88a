"""The parameters of fixpoints on which a formula's truth can depend.

In `nu X(n: Nat = 0). [a]X(n + 1)` nothing looks at `n`, so one instance of `X` stands for all.
"""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.language.trees import formulas
from wms_symbolic.language.trees.terms import Term, Variable
from wms_symbolic.language.trees.traversal import free_variables

Parameter: TypeAlias = tuple[formulas.Fixpoint, int]
_Scope: TypeAlias = Mapping[Variable, Parameter | None]


def needed_parameters(formula: formulas.Formula, evaluator: Evaluator) -> set[Parameter]:
    """Those in a test or an action, and in an argument for a parameter that is needed."""
    feeding: dict[Parameter | None, list[Parameter]] = {None: []}

    def use(terms: Iterable[Term], scope: _Scope, user: Parameter | None = None) -> None:
        for term in terms:
            if any(map(scope.get, free_variables(term))):
                found = map(scope.get, free_variables(evaluator.simplify(term)))
                feeding.setdefault(user, []).extend(filter(None, found))

    def visit(node: formulas.Node, scope: _Scope, named: Mapping[str, formulas.Fixpoint]) -> None:
        match node:
            case formulas.Val(term=term):
                use([term], scope)
            case formulas.Match(actions=actions):
                use([term for action in actions for term in action.arguments], scope)
            case formulas.Connective(parts=parts) | formulas.Regular(parts=parts):
                for part in parts:
                    visit(part, scope, named)
            case formulas.Quantifier(variables=variables, body=body):
                visit(body, {**scope, **dict.fromkeys(variables)}, named)
            case formulas.Modality(path=path, body=body):
                visit(path, scope, named)
                visit(body, scope, named)
            case formulas.Fixpoint():
                for index, term in enumerate(node.initial):
                    use([term], scope, (node, index))
                own = {variable: (node, index) for index, variable in enumerate(node.parameters)}
                visit(node.body, {**scope, **own}, {**named, node.name: node})
            case formulas.Recursion(name=name, arguments=arguments):
                for index, term in enumerate(arguments):
                    use([term], scope, (named[name], index))

    visit(formula, {}, {})
    needed = feeding.pop(None)
    for parameter in needed:
        needed += feeding.pop(parameter, ())
    return set(needed)

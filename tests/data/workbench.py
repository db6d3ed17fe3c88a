"""A data specification from text, with compiled code checked against the interpreter."""

from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import EvaluationError, Source
from wms_symbolic.language.reading import read_model, read_term
from wms_symbolic.language.trees.terms import BOOL, Variable
from wms_symbolic.recursion import deep_recursion


class Workbench:
    def __init__(self, declarations=""):
        self.specification = read_model(Source("model", f"{declarations}\ninit delta;"))
        self.evaluator = Evaluator(self.specification.data)

    def term(self, text, variables=(), expected=None):
        scope = {variable.name: variable for variable in variables}
        return read_term(Source("term", text), self.specification, scope, expected)

    def variables(self, declarations):
        """From text such as `x, y: Nat, b: Bool`."""
        if not declarations:
            return ()
        declared = self.term(f"lambda {declarations}. true").variables
        return tuple(Variable(v.name, v.sort, v.at) for v in declared)

    def sort(self, text):
        return self.variables(f"x: {text}")[0].sort

    def given(self, known):
        """From pairs such as `{"l: List(Nat)": "[1]"}`."""
        variables = [self.variables(declaration)[0] for declaration in known]
        terms = [
            self.term(t, expected=v.sort) for v, t in zip(variables, known.values(), strict=True)
        ]
        return variables, [self.evaluator.value(term) for term in terms]

    @deep_recursion
    def value(self, text, known=None):
        """The value by the interpreter, which compiled code must give too, or fail likewise."""
        variables, values = self.given(known or {})
        term = self.term(text, variables)
        compiled = self.evaluator.compile(term, variables)
        try:
            interpreted = self.evaluator.value(term, dict(zip(variables, values, strict=True)))
        except EvaluationError:
            result = compiled(*values)
            raise AssertionError(f"only compiled code gives {text} a value: {result}") from None
        try:
            assert compiled(*values) == interpreted
        except EvaluationError as error:
            raise AssertionError(f"only the interpreter gives {text} a value") from error
        return interpreted

    def text(self, text, known=None):
        sort = self.term(text, self.given(known or {})[0]).sort
        return self.evaluator.text(self.value(text, known), sort)

    def plan(self, unknown, guard, known=None, needed=None):
        variables = self.variables(unknown)
        parameters = self.given(known or {})[0]
        term = self.term(guard, (*variables, *parameters), BOOL)
        wanted = [v for v in variables if needed is None or v.name in needed]
        return self.evaluator.plan(variables, term, wanted), wanted

    @deep_recursion
    def solutions(self, unknown, guard, known=None, needed=None):
        """Each solution as text, sorted."""
        plan, wanted = self.plan(unknown, guard, known, needed)
        parameters, values = self.given(known or {})
        rows = self.evaluator.solver(parameters, plan, wanted)(*values)
        sorts = [variable.sort for variable in wanted]
        return sorted(" ".join(map(self.evaluator.text, row, sorts)) for row in rows)

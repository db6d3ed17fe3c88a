"""Writes a model's agents into its `init`, for mCRL2's tools, which take no `||` in a condition.

`init Pilots(2);` becomes spaces, and the text ends in `init (Pilot(2) || Pilot(1));`.
"""

from collections.abc import Iterable, Mapping

from wms_symbolic.batch.comparing.written_constants import blanked, text_with
from wms_symbolic.data.evaluator import Evaluator
from wms_symbolic.errors import Source
from wms_symbolic.language.reading import read_model
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.trees.printing import called, variables_text
from wms_symbolic.language.trees.processes import (
    Call,
    Composition,
    Condition,
    MultiAction,
    Operator,
    Process,
    Signature,
    Sum,
)
from wms_symbolic.language.trees.terms import Term
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.network.agents.compositions import Compositions
from wms_symbolic.network.agents.writing_out import written_out
from wms_symbolic.recursion import deep_recursion


@deep_recursion
def text_for_mcrl2(source: Source, constants: Mapping[str, str]) -> str:
    """With these constants, and with `init` written out if need be. Raises InputError."""
    text, specification = text_with(source, constants), read_model(source, constants)
    compositions = Compositions(specification)
    if not compositions.decides:
        return text
    evaluator = Evaluator(specification.data)
    initial = written_out(specification, compositions, evaluator).initial
    parser = Parser(Source(source.name, text))
    first = parser.tokens.index("init")
    rest = blanked(parser, [(first, parser.tokens.index(";", first))])
    return f"{rest}\ninit {_text(initial, evaluator)};\n"


def _text(process: Process, evaluator: Evaluator) -> str:
    """With brackets round each part that has parts."""

    def terms(given: Iterable[Term]) -> list[str]:
        # Simplifying an open term could unfold a map into operations that have no name.
        folded = [term if free_variables(term) else evaluator.simplify(term) for term in given]
        return list(map(evaluator.term_text, folded))

    def instance(signature: Signature, arguments: Iterable[Term]) -> str:
        return called(signature.name, terms(arguments))

    match process:
        case MultiAction(actions):
            return "|".join([instance(a.signature, a.arguments) for a in actions]) or "tau"
        case Call(signature, arguments):
            return instance(signature, arguments)
        case Sum(variables, body):
            return f"(sum {variables_text(variables)} . {_text(body, evaluator)})"
        case Condition(guard, then, otherwise):
            branches = [_text(part, evaluator) for part in (then, otherwise) if part]
            return f"(({terms([guard])[0]}) -> {' <> '.join(branches)})"
        case Composition(operator, parts):
            texts = [_text(part, evaluator) for part in parts]
            return f"({f' {operator} '.join(texts)})" if texts else "delta"
        case Operator(kind, entries, body):
            listed = ["|".join(e.names) + (f" -> {e.result}" if e.result else "") for e in entries]
            return f"{kind}({{{', '.join(listed)}}}, {_text(body, evaluator)})"

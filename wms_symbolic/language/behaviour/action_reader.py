"""Declares actions, and reads them wherever they occur: in processes, formulas and traces."""

from collections.abc import Iterable

from wms_symbolic.errors import InputError
from wms_symbolic.graphs import grouped
from wms_symbolic.language.syntax.diagnostics import Errors, nearest, quoted
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.untyped import Syntax
from wms_symbolic.language.trees.printing import sort_text
from wms_symbolic.language.trees.processes import Action, Signature
from wms_symbolic.language.typing.overloads import choose_signature
from wms_symbolic.language.typing.term_checker import TermChecker

Signatures = dict[str, list[Signature]]  # by name


def declare_actions(
    checker: TermChecker, declared: Iterable[Syntax], errors: Errors
) -> list[Signature]:
    found: dict[Signature, None] = {}
    for node in declared:
        sorts = [checker.vocabulary.attempt(sort) for sort in node[3]]
        signature = Signature(node[2], tuple([sort for sort in sorts if sort]))
        if all(sorts) and signature in found:
            message = f"the action {quoted(node[2])} is declared twice"
            errors.add(InputError(message, checker.at(node)))
        found[signature] = None
    return list(found)


def by_name(signatures: Iterable[Signature]) -> Signatures:
    return grouped(signatures, lambda signature: signature.name)


def observable(signatures: Iterable[Signature]) -> Signatures:
    """The actions that can be in a label: those declared, and the one that marks termination."""
    return by_name(dict.fromkeys([*signatures, Signature("Terminate", ())]))


def parse_actions(parser: Parser) -> list[tuple[Syntax, list[Syntax]]]:
    """`a(x) | b`, as names with arguments; `tau` adds nothing."""
    found = []
    while True:
        if not parser.accept("tau"):
            found.append((parser.identifier("an action"), parser.bracketed(parser.term)))
        if not parser.accept("|"):
            return found


def any_arguments(signature: Signature) -> str:
    """A hint with the action formula that matches the action, whatever its data."""
    names = [f"x{n + 1}" for n in range(len(signature.sorts))]
    typed = ", ".join(f"{x}: {sort_text(s)}" for x, s in zip(names, signature.sorts, strict=True))
    return f"for any arguments, write `(exists {typed} . {signature.name}({', '.join(names)}))`"


def check_action(
    checker: TermChecker,
    actions: Signatures,
    name: Syntax,
    nodes: list[Syntax],
    widest: bool = False,
) -> Action:
    at = checker.at(name)
    if name[2] not in actions:
        hint = nearest(name[2], actions)
        raise InputError(f"the model has no action {quoted(name[2])}", at, hint)
    return Action(*choose_signature(checker, actions[name[2]], nodes, at, widest), at)

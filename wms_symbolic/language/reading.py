"""Reads a model, formula, term or label from text, or raises InputError with its faults."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING

from wms_symbolic.errors import InputError, Position, Source
from wms_symbolic.language.behaviour.action_reader import (
    by_name,
    check_action,
    declare_actions,
    observable,
    parse_actions,
)
from wms_symbolic.language.behaviour.process_reader import ProcessReader
from wms_symbolic.language.source_files import read_source as read_source
from wms_symbolic.language.syntax.diagnostics import Errors
from wms_symbolic.language.syntax.lexer import END, split
from wms_symbolic.language.syntax.parser import Parser
from wms_symbolic.language.syntax.sections import FORMULA_SECTIONS, parse_sections
from wms_symbolic.language.syntax.untyped import Declarations
from wms_symbolic.language.trees.processes import Action, Specification
from wms_symbolic.language.trees.terms import Sort, Term, Variable
from wms_symbolic.language.trees.upcasts import ANY, closed
from wms_symbolic.language.typing.dead_equations import applicable
from wms_symbolic.language.typing.equation_checker import check_equations, with_constants
from wms_symbolic.language.typing.term_checker import TermChecker
from wms_symbolic.language.typing.vocabulary import Vocabulary
from wms_symbolic.recursion import deep_recursion

if TYPE_CHECKING:
    from wms_symbolic.language.trees.formulas import Formula, Property, Regular


@deep_recursion
def read_model(
    source: Source,
    constants: Mapping[str, str] = MappingProxyType({}),
    warnings: list[str] | None = None,
) -> Specification:
    """`constants` gives mCRL2 text by name, to replace the equations of constant maps.

    `warnings` gets a message for each equation that is left out, and for what mCRL2 rejects.
    """
    parser, errors = Parser(source), Errors(warnings)
    declarations = parse_sections(parser)
    if declarations.main is None:
        at = Position(source, parser.end_of_last())
        hint = "name the process to start with, as in `init P;`"
        raise InputError("the model has no `init` section", at, hint)
    vocabulary = Vocabulary(source, errors)
    vocabulary.declare(declarations)
    checker = TermChecker(source, vocabulary)
    actions = declare_actions(checker, declarations.actions, errors)
    errors.check()
    global_variables = checker.variables(declarations.globals, repeatable=True)
    equations = check_equations(checker, declarations, errors)
    checker.bind(global_variables)
    reader = ProcessReader(parser, checker, by_name(actions), errors)
    processes = reader.definitions(declarations.processes)
    initial = reader.body(declarations.main, {})
    errors.check()
    if constants:
        equations = with_constants(equations, constants, vocabulary)
    data, written = applicable(vocabulary.data(equations), errors)
    model = Specification(data, (*actions,), (*global_variables.values(),), processes, initial)
    if not written:
        return model
    from wms_symbolic.language.typing.written_calls import rewritten

    return rewritten(model, written)


@deep_recursion
def read_property(
    source: Source, specification: Specification, warnings: list[str] | None = None
) -> Property:
    """A bare formula, or sections with one `form`."""
    from wms_symbolic.language.behaviour.formula_reader import FormulaReader
    from wms_symbolic.language.trees.formulas import Property

    parser, errors = Parser(source), Errors(warnings)
    has_sections = parser.tokens[0] in FORMULA_SECTIONS
    declarations = parse_sections(parser, FORMULA_SECTIONS) if has_sections else Declarations()
    if has_sections and declarations.main is None:
        at = Position(source, parser.end_of_last())
        raise InputError("the file has no formula", at, "after declarations, write `form ...;`")
    vocabulary = Vocabulary(source, errors, specification.data)
    vocabulary.declare(declarations)
    checker = TermChecker(source, vocabulary)
    actions = [*specification.actions, *declare_actions(checker, declarations.actions, errors)]
    equations = check_equations(checker, declarations, errors)
    parser.index = declarations.main or 0
    with errors:
        formula = FormulaReader(parser, checker, observable(actions), errors).read()
        if has_sections:
            parser.semicolon()
        else:
            parser.accept(";")
            parser.expect(END)
    errors.check()
    data = vocabulary.data(equations)
    return Property(formula, applicable(data, errors)[0] if equations else data)


@deep_recursion
def read_path(source: Source, specification: Specification) -> Regular | Formula:
    """What stands between the brackets of a modality."""
    from wms_symbolic.language.behaviour.formula_reader import FormulaReader

    parser, errors = Parser(source), Errors()
    checker = TermChecker(source, Vocabulary(source, errors, specification.data))
    path = FormulaReader(parser, checker, observable(specification.actions), errors).read_path()
    parser.expect(END)
    errors.check()
    return path


@deep_recursion
def read_term(
    source: Source,
    specification: Specification,
    variables: Mapping[str, Variable],
    expected: Sort | None = None,
    printed: bool = False,
) -> Term:
    """A key of `variables` may be dotted, as in `Agent.x`; any other `.` indexes a list.

    `printed` says that the text is that of a value.
    """
    parser, errors = Parser(source), Errors()
    _join_names(parser, variables)
    node = parser.term()
    parser.expect(END)
    checker = TermChecker(source, Vocabulary(source, errors, specification.data), printed)
    checker.scope = dict(variables)
    term = checker.whole(node, expected or ANY)
    errors.check()
    return checker.settle(node, term, closed(term.sort))


@deep_recursion
def read_multi_action(
    source: Source, specification: Specification, start: int = 0, end: int | None = None
) -> tuple[Action, ...]:
    """The label in `source.text[start:end]`, with closed arguments; `tau` is the empty one."""
    parser = Parser(source, start, end)
    written = parse_actions(parser)
    parser.expect(END)
    checker = TermChecker(source, Vocabulary(source, Errors(), specification.data), printed=True)
    actions = observable(specification.actions)
    return tuple([check_action(checker, actions, *action, widest=True) for action in written])


def _join_names(parser: Parser, variables: Mapping[str, Variable]) -> None:
    """Makes one token of each longest run of tokens that spells a key of `variables`.

    `Agent.y` is joined too when only `Agent.x` exists, so that the error is about the whole name.
    """
    spellings = {tuple(filter(None, split(key)[0])): key for key in variables}
    owners = {run[:-2] for run in spellings if run[-2:-1] == (".",)} - spellings.keys()
    lengths = sorted({len(run) for run in spellings if len(run) > 1}, reverse=True)
    tokens, offsets = [], []
    index = 0
    while index < len(parser.tokens):
        token, taken = parser.tokens[index], 1
        for length in lengths:
            run = tuple(parser.tokens[index : index + length])
            misspelt = run[:-2] in owners and run[-2] == "." and run[-1] in parser.names
            if len(run) == length and (run in spellings or misspelt):
                token, taken = spellings.get(run, "".join(run)), length
                parser.names.add(token)
                break
        tokens.append(token)
        offsets.append(parser.offsets[index])
        index += taken
    parser.tokens, parser.offsets = tokens, offsets

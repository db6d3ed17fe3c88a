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
from wms_symbolic.language.trees.terms import BOOL, TRUE, Sort, Term, Variable
from wms_symbolic.language.trees.traversal import free_variables
from wms_symbolic.language.trees.upcasts import ANY
from wms_symbolic.language.typing.dead_equations import applicable
from wms_symbolic.language.typing.equation_checker import check_equations, with_constants
from wms_symbolic.language.typing.term_checker import TermChecker
from wms_symbolic.language.typing.vocabulary import Vocabulary
from wms_symbolic.recursion import deep_recursion

if TYPE_CHECKING:
    from wms_symbolic.language.behaviour.formula_reader import FormulaReader
    from wms_symbolic.language.state_names import StateNames
    from wms_symbolic.language.trees.formulas import Formula, LinearProperty, Property, Regular


@deep_recursion
def declared_maps(source: Source) -> set[str]:
    """The names under `map`, without checking the rest of the model."""
    return {name for _, _, name, _ in parse_sections(Parser(source)).maps}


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
    source: Source,
    specification: Specification,
    warnings: list[str] | None = None,
    names: StateNames | None = None,
) -> Property:
    """A bare formula, or sections with one `form`. With `names`, it may have state predicates.

    One that has some is not for mCRL2, and need not have the brackets that mCRL2 would ask for.
    """
    from wms_symbolic.language.behaviour.formula_reader import FarReader, FormulaReader

    try:
        return _property(Parser(source), FormulaReader, specification, Errors(warnings), names)
    except InputError as error:
        try:
            read = _property(Parser(source), FarReader, specification, Errors(), names)
        except InputError as other:
            raise min(error, other, key=lambda each: len(each.others)) from None
        if not read.places:
            raise
        return read


@deep_recursion
def read_linear(
    source: Source,
    specification: Specification,
    warnings: list[str] | None = None,
    names: StateNames | None = None,
) -> LinearProperty:
    """The same for a linear-time formula, which `fair weak;` or `fair strong;` may precede."""
    from wms_symbolic.language.behaviour.linear_reader import LinearReader, read_fairness
    from wms_symbolic.language.trees.formulas import LinearProperty

    parser = Parser(source)
    fairness = read_fairness(parser)
    read = _property(parser, LinearReader, specification, Errors(warnings), names)
    return LinearProperty(read.formula, read.data, read.places, fairness)


def _property(
    parser: Parser,
    logic: type[FormulaReader],
    specification: Specification,
    errors: Errors,
    names: StateNames | None,
) -> Property:
    from wms_symbolic.language.trees.formulas import Property

    source, start = parser.source, parser.index
    has_sections = parser.tokens[start] in FORMULA_SECTIONS
    declarations = parse_sections(parser, FORMULA_SECTIONS) if has_sections else Declarations()
    if has_sections and declarations.main is None:
        at = Position(source, parser.end_of_last())
        raise InputError("the file has no formula", at, "after declarations, write `form ...;`")
    vocabulary = Vocabulary(source, errors, specification.data)
    vocabulary.declare(declarations)
    checker = TermChecker(source, vocabulary)
    actions = [*specification.actions, *declare_actions(checker, declarations.actions, errors)]
    reader = logic(parser, checker, observable(actions), errors, names)
    equations = check_equations(checker, declarations, errors)
    parser.index = declarations.main or start
    with errors:
        formula = reader.read()
        if has_sections:
            parser.semicolon()
        else:
            parser.accept(";")
            parser.expect(END)
    errors.check()
    data = vocabulary.data(equations)
    return Property(
        formula, applicable(data, errors)[0] if equations else data, reader.states.places
    )


@deep_recursion
def read_invariant(
    source: Source,
    specification: Specification,
    warnings: list[str] | None = None,
    names: StateNames | None = None,
) -> Property:
    """`[true*]val(EXPR)`, from the text of EXPR alone."""
    from wms_symbolic.language.trees.formulas import Modality, Property, Regular, Val

    term = read_term(source, specification, {}, BOOL, names=names)
    tokens, offsets = split(source.text)
    last = tokens.index(END) - 1
    span = Position(source, offsets[0]), offsets[last] + len(tokens[last])
    always = Regular(*span, "*", (Val(*span, TRUE),))
    places = {v: names.places[v] for v in free_variables(term)} if names else {}
    return Property(Modality(*span, "box", always, Val(*span, term)), specification.data, places)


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
    names: StateNames | None = None,
) -> Term:
    """`printed` says that the text is that of a value. With `names`, it may read the state."""
    from wms_symbolic.language.state_reader import StateReader

    parser, errors = Parser(source), Errors()
    checker = TermChecker(source, Vocabulary(source, errors, specification.data), printed)
    checker.scope = dict(variables)
    states = StateReader(names, parser, checker)
    node = parser.term()
    parser.expect(END)
    term = states.term(node, expected or ANY)
    errors.check()
    return term


@deep_recursion
def read_multi_action(
    source: Source, specification: Specification, start: int = 0, end: int | None = None
) -> tuple[Action, ...]:
    """The label in `source.text[start:end]`, with closed arguments; `tau` is the empty one."""
    parser = Parser(source, start, end)
    written = parse_actions(parser)
    parser.expect(END)
    checker = TermChecker(source, Vocabulary(source, Errors(), specification.data), printed=True)
    checker.takes_any_overload = True  # labels are matched by their text
    actions = observable(specification.actions)
    return tuple([check_action(checker, actions, *action, widest=True) for action in written])

"""Reads a user's formula of any kind against a model, with the reader that its kind has."""

from collections.abc import Callable
from contextlib import suppress

from wms_symbolic.api.given_formulas import Formula, FormulaKind, names_a_file
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_invariant, read_linear, read_property
from wms_symbolic.language.trees.formulas import LinearProperty, Property
from wms_symbolic.network.network import Network

_READERS: dict[FormulaKind, Callable[..., Property | LinearProperty]] = {
    "mu-calculus": read_property,
    "ltl": read_linear,
    "invariant": read_invariant,
}
_HOW_TO_GIVE: dict[FormulaKind, str] = {
    "mu-calculus": "a mu-calculus formula: use -f or an .mcf file; in Python, the plain text",
    "ltl": "a linear-time formula: use --ltl or an .ltl file; in Python, ltl(...)",
    "invariant": "an invariant: use --invariant; in Python, invariant(...)",
}


def read_formula(
    formula: Formula, network: Network, warnings: list[str] | None = None
) -> Property | LinearProperty:
    """Raises InputError, which says so if the text would do as another kind."""
    source = formula.source
    try:
        return _READERS[formula.kind](source, network.specification, warnings, network.names)
    except InputError as error:
        if formula.file is None and names_a_file(source.text):
            error.hint = "this looks like a file's name; give that by itself, after the model"
        elif other := _other_kind(formula.kind, source, network):
            error.hint = f"this is {_HOW_TO_GIVE[other]}"
        raise


def _other_kind(given: FormulaKind, source: Source, network: Network) -> FormulaKind | None:
    for kind in _HOW_TO_GIVE:
        if kind != given:
            with suppress(InputError):
                _READERS[kind](source, network.specification, None, network.names)
                return kind
    return None

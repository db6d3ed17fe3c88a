"""Reads a user's formula of any kind against a model, with the reader that its kind has.

`G F {done}`, given as a mu-calculus formula, is refused with the hint to use `--ltl`.
"""

import re
from collections.abc import Callable
from contextlib import suppress

from wms_symbolic.api.given_formulas import Formula, FormulaKind, names_a_file
from wms_symbolic.errors import InputError
from wms_symbolic.language.reading import read_invariant, read_linear, read_property
from wms_symbolic.language.trees.formulas import LinearProperty, Property
from wms_symbolic.network.network import Network

_LONGEST_TRIED = 10_000  # characters; a longer text is refused without trying other kinds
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
        error.hint = _mistaken(formula, network) or error.hint
        raise


def _mistaken(formula: Formula, network: Network) -> str | None:
    """A hint, if a text that its reader refuses was meant as something else."""
    source = formula.source
    if len(source.text) > _LONGEST_TRIED:
        return None
    if formula.file is None and names_a_file(source.text):
        return "this looks like a file's name; give that by itself, after the model"
    if formula.kind == "invariant" and re.match(r"[\s!(]*val\s*\(", source.text):
        return "an invariant is the expression itself, without `val(...)`"
    for kind, read in _READERS.items():
        if kind != formula.kind:
            with suppress(InputError):
                read(source, network.specification, None, network.names)
                return f"this is {_HOW_TO_GIVE[kind]}"
    return None

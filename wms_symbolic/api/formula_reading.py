"""Reads a user's formula of any kind against a model, with the reader that its kind has."""

from __future__ import annotations

from wms_symbolic.api.given_formulas import Formula
from wms_symbolic.language.reading import read_property
from wms_symbolic.language.trees.formulas import Property
from wms_symbolic.network.network import Network


def read_formula(formula: Formula, network: Network, warnings: list[str] | None = None) -> Property:
    """Raises InputError."""
    return read_property(formula.source, network.specification, warnings)

"""Copies a listing into a snapshot, and makes a listing that goes on from one.

A field's codes are the subsets of its mask in rising order, so only its values need be kept:

    mask 0b101, values a, b, c   <->   {0b000: a, 0b001: b, 0b100: c}
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import ceil
from typing import NoReturn

from wms_symbolic.data.values.representation import Value
from wms_symbolic.errors import InputError
from wms_symbolic.network.network import Network
from wms_symbolic.symbolic.packed.packed_search import PackedSearch
from wms_symbolic.symbolic.packed.packing import Field, Packing
from wms_symbolic.symbolic.saving.snapshots import UNUSED, SavedField, SavedListing
from wms_symbolic.system.monitor import Monitor


def take_listing(listing: PackedSearch, share: float = 1) -> SavedListing:
    """The first states. It changes nothing, and is right wherever the listing was interrupted."""
    expanded, packing = listing.expanded, listing.packing
    states = listing.states[: ceil(share * listing.found())]
    is_cut = len(states) < listing.found()
    return SavedListing(
        [[_saved_field(f, states if is_cut else None) for f in own] for own in packing.fields],
        packing.width,
        states,
        listing.parents[: len(states)],
        min(expanded, listing.parents[len(states)]) if is_cut else expanded,
        sorted(listing.stuck),
        listing.work,
        frozenset(listing.used) if listing.knows_uses and not listing.doubted else None,
    )


def restore_listing(saved: SavedListing, network: Network, monitor: Monitor) -> PackedSearch:
    packing = Packing(network)
    packing.width = saved.width
    for fields, saved_fields in zip(packing.fields, saved.fields, strict=True):
        for field, (mask, values) in zip(fields, saved_fields, strict=True):
            pairs = zip(_codes(mask), values, strict=False)
            field.restore(mask, _Values([pair for pair in pairs if pair[1] is not UNUSED]))
    listing = PackedSearch(network, monitor, packing)
    listing.restore(saved.states, saved.parents, saved.expanded, saved.stuck)
    listing.work, listing.knows_uses = saved.work, saved.used is not None
    listing.used.update(saved.used or ())
    return listing


class _Values(dict[int, Value | None]):
    """To test the codes of all states on loading would take a good part of the search's time."""

    __slots__ = ()

    def __missing__(self, code: int) -> NoReturn:
        raise InputError("the saved space is damaged: a state has a code without a value")


def _saved_field(field: Field, states: Sequence[int] | None) -> SavedField:
    """With all its values, or those up to the last one in these states."""
    most = field.mask if states is None else max(map(field.mask.__and__, states))
    values = {code: value for value, code in field.codes.copy().items() if code <= most}
    codes = takewhile(max(values).__ge__, _codes(field.mask))
    return SavedField(field.mask, [values.get(code, UNUSED) for code in codes])


def _codes(mask: int) -> Iterator[int]:
    yield (code := 0)
    while code := (code - mask) & mask:
        yield code

"""Writes a listing as a part of the description and two members of the archive, and reads it.

states [0, 5, 258]        ->   listing.states    00 00 00 00  05 00 00 00  02 01 00 00
their parents [0, 0, 1]   ->   listing.parents   00 00 00 00  00 00 00 00  01 00 00 00
"""

import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import chain, count, repeat
from operator import lt
from typing import Any

from wms_symbolic import __version__
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Summand
from wms_symbolic.symbolic.saving.archives import Archive
from wms_symbolic.symbolic.saving.identities import Identity
from wms_symbolic.symbolic.saving.snapshots import UNUSED, SavedField, SavedListing, need
from wms_symbolic.symbolic.saving.value_reading import ValueReader, typed
from wms_symbolic.symbolic.saving.value_writing import ValueWriter

_STATES, _PARENTS = "listing.states", "listing.parents"
_CHUNK = 1 << 16  # numbers that are converted at once
_NATIVE = {4: "I", 8: "Q"}


def listing_json(
    listing: SavedListing, values: ValueWriter, identity: Identity
) -> dict[str, object]:
    stuck, used = set(listing.stuck), None
    if listing.used is not None:
        used = [at for at, one in enumerate(_all(identity.network)) if one in listing.used]
    return {
        "states": len(listing.states),
        "bits": listing.width,
        "expanded": listing.expanded,
        "deadlocks": [at for at, state in enumerate(listing.states) if state in stuck]
        if stuck
        else [],
        "hints": {"work": listing.work, "summands": _summands(identity), "used": used},
        "fields": [[_field_json(field, values) for field in own] for own in listing.fields],
    }


def listing_members(listing: SavedListing) -> dict[str, Iterable[bytes]]:
    states = _spelt(listing.states, _size(listing.width))
    return {_STATES: states, _PARENTS: _spelt(listing.parents, 4)}


def read_listing(
    given: Mapping[str, Any], archive: Archive, values: ValueReader, identity: Identity
) -> SavedListing:
    network, hints = identity.network, given["hints"]
    width, expanded = typed(given["bits"], int), typed(given["expanded"], int)
    states = _numbers(archive.read(_STATES), _size(width))
    parents = _numbers(archive.read(_PARENTS), 4)
    need(0 <= expanded <= len(states) == len(parents) == given["states"], "states are missing")
    need(states[0] == 0 and max(states).bit_length() <= width, "a listed state is wrong")
    need(len(set(states)) == len(states), "a state is listed twice")
    need(all(map(lt, parents[1:], count(1))), "a state is listed before its parent")
    bits = [bit for own in given["fields"] for field in own for bit in field["bits"]]
    need(len(bits) == len(set(bits)) and all(0 <= b < width for b in bits), "fields overlap")
    fields = []
    for agent, own in zip(network.agents, given["fields"], strict=True):
        fields.append([_field(field, values) for field in own])
        need(tuple([f.values[0] for f in fields[-1]]) == agent.initial, "it starts elsewhere")
        points, *others = ([v for v in f.values if v is not UNUSED] for f in fields[-1])
        need(set(points) <= set(range(len(agent.points))), "a control point is unknown")
        for variable, held in zip(agent.variables, others, strict=True):
            values.confirm([value for value in held if value is not None], variable.sort)
    stuck = [states[at] for at in given["deadlocks"]]
    used = None
    if hints["used"] is not None and hints["summands"] == _summands(identity):
        used = frozenset(map(_all(network).__getitem__, hints["used"]))
    work = typed(hints["work"], int)
    return SavedListing(fields, width, states, parents, expanded, stuck, work, used)


def _all(network: Network) -> list[Summand]:
    return [summand for agent in network.agents for summand in agent.summands]


def _summands(identity: Identity) -> str:
    """What must be the same for their numbers to mean the same."""
    marks = [(identity.token(s.at), s.source, s.target) for s in _all(identity.network)]
    return sha256(f"{__version__} {marks}".encode()).hexdigest()


def _field_json(field: SavedField, values: ValueWriter) -> dict[str, object]:
    bits, rest = [], field.mask
    while rest:
        bits.append(rest.bit_length() - 1)
        rest ^= 1 << bits[-1]
    return {
        "bits": bits,
        "values": [None if v is UNUSED else values.index(v) for v in field.values],
    }


def _field(given: Mapping[str, Any], values: ValueReader) -> SavedField:
    bits, table = given["bits"], values.table
    held = [UNUSED if index is None else table[index] for index in given["values"]]
    need(len(held) <= 1 << len(bits) and bits == sorted(bits)[::-1], "a field has wrong bits")
    used = [value for value in held if value is not UNUSED]
    need(len(set(used)) == len(used), "a field has a value twice")
    return SavedField(sum([1 << bit for bit in bits]), held)


def _size(bits: int) -> int:
    """The bytes of a state."""
    return 4 if bits <= 32 else max(8, (bits + 7) // 8)


def _spelt(numbers: Sequence[int], size: int) -> Iterator[bytes]:
    for start in range(0, len(numbers), _CHUNK):
        some = numbers[start : start + _CHUNK]
        if size in _NATIVE:
            yield struct.pack(f"<{len(some)}{_NATIVE[size]}", *some)
        else:
            yield b"".join([number.to_bytes(size, "little") for number in some])


def _numbers(content: bytes, size: int) -> list[int]:
    need(len(content) % size == 0, "states are missing")
    if size in _NATIVE:
        return list(struct.unpack(f"<{len(content) // size}{_NATIVE[size]}", content))
    records = chain.from_iterable(struct.iter_unpack(f"{size}s", content))
    return list(map(int.from_bytes, records, repeat("little")))  # type: ignore[arg-type]

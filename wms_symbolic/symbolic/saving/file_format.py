"""Turns a snapshot into the bytes of a file, and those back into a snapshot.

`docs/saving.md` defines the format. A change to it takes a new VERSION, and the readers go on
reading each earlier one: `tests/saving/samples` has files that must always open.
"""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from wms_symbolic import __version__
from wms_symbolic.errors import EvaluationError
from wms_symbolic.symbolic.saving.archives import DESCRIPTION, Archive, packed
from wms_symbolic.symbolic.saving.identities import Foreign, Identity
from wms_symbolic.symbolic.saving.snapshots import Damaged, Snapshot, need
from wms_symbolic.symbolic.saving.value_reading import ValueReader, read_number, typed
from wms_symbolic.symbolic.saving.value_writing import ValueWriter, number_json

VERSION = 1
_FORMAT = "wms-symbolic state space"
_MODEL = "model.mcrl2"


def file_bytes(snapshot: Snapshot, identity: Identity) -> bytes:
    values = ValueWriter(identity)
    members: dict[str, Iterable[bytes]] = {
        _MODEL: [identity.text.encode(errors="backslashreplace")]
    }
    description: dict[str, object] = {
        "format": _FORMAT,
        "version": VERSION,
        "release": __version__,
        "complete": snapshot.complete,
        "states": number_json(snapshot.states),
        "work": snapshot.work,
        "constants": dict(sorted(identity.constants.items())),
        "agents": identity.agents(),
        "may_list": snapshot.may_list,
    }
    if snapshot.listing is not None:
        from wms_symbolic.symbolic.saving.listing_format import listing_json, listing_members

        description["listing"] = listing_json(snapshot.listing, values, identity)
        members |= listing_members(snapshot.listing)
    if snapshot.diagram is not None:
        from wms_symbolic.symbolic.saving.diagram_format import diagram_json, diagram_members

        description["diagram"] = diagram_json(snapshot.diagram, values)
        members |= diagram_members(snapshot.diagram)
    text = json.dumps(description | {"values": values.entries}, separators=(",", ":"))
    return packed({DESCRIPTION: [text.encode()], **members})


class Contents:
    """Of a file that is whole, and of a version that this release reads.

    Each step raises Damaged or Foreign.
    """

    def __init__(self, content: bytes) -> None:
        self._archive = Archive(content)
        with as_damage():
            self._description: dict[str, Any] = json.loads(self._archive.read(DESCRIPTION))
            given = self._description
            need(given["format"] == _FORMAT and given["version"] >= 1, "its format is unknown")
            if typed(given["version"], int) > VERSION:
                raise Foreign(
                    f"it has version {given['version']} of the format, and this release reads "
                    f"versions up to {VERSION}",
                    f"use wms-symbolic {given['release']} or later",
                )
            self.states = read_number(given["states"])
            self.complete = typed(given["complete"], bool)
            self.work = typed(given.get("work", 0), int)

    def is_of(self, identity: Identity) -> bool:
        """Raises nothing."""
        try:
            self._confirm(identity)
        except (Damaged, Foreign):
            return False
        return True

    def _confirm(self, identity: Identity) -> None:
        with as_damage():
            identity.confirm(self._archive.read(_MODEL).decode(), self._description)

    def snapshot(self, identity: Identity) -> Snapshot:
        self._confirm(identity)
        given, listing, diagram = self._description, None, None
        with as_damage():
            archive, values = self._archive, ValueReader(identity, given["values"])
            if "listing" in given:
                from wms_symbolic.symbolic.saving.listing_format import read_listing

                listing = read_listing(given["listing"], archive, values, identity)
            if "diagram" in given:
                from wms_symbolic.symbolic.saving.diagram_format import read_diagram

                diagram = read_diagram(given["diagram"], archive, values, identity.network)
            may_list = typed(given["may_list"], bool)
        snapshot = Snapshot(self.complete, listing, diagram, may_list, self.work)
        need(0 < snapshot.states == self.states, "it has another number of states than it says")
        is_done = listing is None or (diagram is None and listing.expanded == self.states)
        need(is_done or not self.complete, "it is not as complete as it says")
        return snapshot


@contextmanager
def as_damage() -> Iterator[None]:
    """What Python says about a description with a missing key or a wrong type."""
    faults = LookupError, TypeError, ValueError, AttributeError, ArithmeticError, AssertionError
    try:
        yield
    except (*faults, RecursionError, EvaluationError) as error:
        raise Damaged("its description is malformed") from error

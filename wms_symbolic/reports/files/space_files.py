"""Files with a saved state space: reads one into a space, and writes one without losing states.

file = SpaceFile(outputs, "jobs.wms", identity)     # before the work
file.write(space.snapshot())                        # at any time, and as often as wanted
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO, NamedTuple

from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.file_kinds import Kind
from wms_symbolic.reports.files.outputs import AnyPath, Outputs
from wms_symbolic.reports.wording import digits
from wms_symbolic.symbolic.saving.archives import is_archive
from wms_symbolic.symbolic.saving.file_format import Contents, as_damage, file_bytes
from wms_symbolic.symbolic.saving.identities import Foreign, Identity
from wms_symbolic.symbolic.saving.snapshots import Damaged, Snapshot
from wms_symbolic.symbolic.searched_space import SearchedSpace
from wms_symbolic.system.tuning import TUNING

_START = 64  # bytes that tell a saved space from other files


class Saved(NamedTuple):
    """What a file holds. It is `kept` as it was if it had more of the same space already.

    If it had a costly space of another model or other constants, that is now in the file `moved`.
    """

    file: str
    states: int
    complete: bool
    kept: bool = False
    moved: str | None = None

    def __str__(self) -> str:
        number = f"{digits(self.states)} state{'s' * (self.states != 1)}"
        what = f"the whole space of {number}" if self.complete else f"{number} (incomplete)"
        if self.kept:
            return f"kept {self.file}, which has {what}"
        other = f" (its space of another model is now {self.moved})" if self.moved else ""
        return f"saved {what} in {self.file}{other}"

    def as_json(self) -> dict[str, object]:
        return self._asdict()


def load_into(space: SearchedSpace, path: AnyPath, identity: Identity) -> None:
    """`-` is the standard input. Raises InputError."""
    name = os.fspath(path)
    with _loading(name):
        if name == "-":
            content = _content(sys.stdin.buffer)
        else:
            with open(name, "rb") as file:
                content = _content(file)
        snapshot = Contents(content).snapshot(identity)
        with as_damage():
            space.restore(snapshot)
    extent = "the whole space" if snapshot.complete else "a part of the space"
    space.meter.log(f"loaded {digits(snapshot.states)} states from {name}: {extent}")


class SpaceFile:
    """Claimed at once. Each step raises InputError."""

    def __init__(self, outputs: Outputs, path: AnyPath, identity: Identity) -> None:
        if os.fspath(path) == "-":  # which `--load` takes for the standard input
            raise InputError("cannot save a space to the standard output", hint="name a file")
        self._identity = identity
        self._output = outputs.claim(path, Kind("a saved state space", _is_replaceable))
        self._moved: str | None = None

    def write(self, snapshot: Snapshot) -> Saved:
        output = self._output
        try:
            content = file_bytes(snapshot, self._identity)
        except InputError as error:
            raise output.refusal(error.message) from None
        old, aside = self._present(), None  # only now, since another run may have saved meanwhile
        if old is not None and not old.is_of(self._identity):
            aside = output.spare_name() if old.work >= TUNING.save_work else None
        elif old is not None and (old.states, old.complete) > (snapshot.states, snapshot.complete):
            return Saved(output.name, old.states, old.complete, True, self._moved)
        output.write([content], aside)
        self._moved = aside or self._moved
        return Saved(output.name, snapshot.states, snapshot.complete, False, self._moved)

    def _present(self) -> Contents | None:
        """What the file holds now, if that is whole."""
        self._output.confirm()
        with suppress(OSError, Damaged, Foreign), open(self._output.target, "rb") as file:
            return Contents(file.read())
        return None


def _is_replaceable(file: BinaryIO) -> bool:
    """One of a later release may be worth more than this one can tell."""
    try:
        Contents(_content(file))
    except Foreign as foreign:
        raise InputError(f"cannot replace {file.name}: {foreign.args[0]}") from None
    except Damaged:
        file.seek(0)
        return is_archive(file.read(_START))
    return True


def _content(file: BinaryIO) -> bytes:
    if not is_archive(start := file.read(_START)):
        raise Damaged("it does not start like a saved state space")
    return start + file.read()


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"cannot read {name}: {reason}") from None
    except Damaged as fault:
        hint = "only a file that `reach --save` wrote, and that is unchanged, can be loaded"
        raise InputError(f"cannot load {name}: {fault}", hint=hint) from None
    except Foreign as foreign:
        raise InputError(f"cannot load {name}: {foreign.args[0]}", hint=foreign.args[1]) from None

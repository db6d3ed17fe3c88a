"""A file that changes with each verdict, and is written only as often as is cheap.

    page = RevisedFile(output, backlog.note)
    page.revise(["<table>", "", "</table>"])      # written, unless writing has become costly
    page.flush()                                  # now it is; or, after a stop, backlog.write()

Each version has as many pieces as the first, so the pieces that differ tell all of it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from wms_symbolic.errors import InputError

if TYPE_CHECKING:
    from wms_symbolic.reports.files.outputs import Output

_FREE = 10_000_000  # characters written in all, up to which every version is
_GROWTH = 1.5  # of the number of versions, from one that is written to the next after that


class Revision(NamedTuple):
    """The pieces of a file that have changed, by their places."""

    output: Output
    pieces: dict[int, str]
    is_written: bool


Listener: TypeAlias = Callable[[Revision], None]


class RevisedFile:
    def __init__(self, output: Output, listener: Listener | None = None) -> None:
        self._output = output
        self._listener = listener
        self._pieces: Sequence[str] = ()
        self._versions = self._written_version = self._spent = 0

    def revise(self, pieces: Sequence[str], is_last: bool = False) -> None:
        """Raises InputError if it is due, and cannot be written."""
        old, self._pieces = self._pieces, pieces
        self._versions += 1
        is_due = is_last or self._spent < _FREE or self._versions >= _GROWTH * self._written_version
        if is_due:
            self._write()
        if self._listener is not None:
            pairs = enumerate(zip_longest(old, pieces))
            changed = {place: now for place, (was, now) in pairs if was != now}
            self._listener(Revision(self._output, changed, is_due))

    def flush(self) -> None:
        """Raises InputError."""
        if self._written_version < self._versions:
            self._write()
            if self._listener is not None:
                self._listener(Revision(self._output, {}, True))

    def _write(self) -> None:
        self._output.write(self._pieces)
        self._written_version = self._versions
        self._spent += sum(map(len, self._pieces))


class Backlog:
    """Follows files from another thread or process, to write them if their own writer cannot."""

    def __init__(self) -> None:
        self._pieces: dict[str, dict[int, str]] = {}
        self._latest: dict[str, Revision] = {}

    def note(self, revision: Revision) -> None:
        self._pieces.setdefault(revision.output.target, {}).update(revision.pieces)
        self._latest[revision.output.target] = revision

    def write(self) -> Iterator[InputError]:
        """Writes the files that lag, and gives the error of each that cannot be written."""
        for target, (output, _, is_written) in self._latest.items():
            if not is_written:
                try:
                    output.write(self._pieces[target].values())
                except InputError as error:
                    yield error

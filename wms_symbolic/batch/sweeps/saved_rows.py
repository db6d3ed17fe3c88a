"""The file in which a sweep keeps its rows, and from which it goes on."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import BinaryIO

from wms_symbolic.batch.running.own_runs import Row
from wms_symbolic.batch.sweeps.grids import Point
from wms_symbolic.batch.sweeps.sweep_reading import is_csv, read_sweep
from wms_symbolic.batch.sweeps.sweep_rows import Sweep
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.file_kinds import Kind
from wms_symbolic.reports.files.locks import locked
from wms_symbolic.reports.files.outputs import AnyPath, Output, Outputs, ending

_BUSY = "wait for that sweep to end, or give this one a file of its own with -o (output=)"


class SavedRows:
    """Rows by their point, also those of points outside the present grid. `path` may be None."""

    def __init__(self, sweep: Sweep, path: AnyPath | None, points: Sequence[Point]) -> None:
        """Only reads. Raises InputError for a file with anything that a sweep did not write."""
        self._sweep = sweep
        self._name = None if path is None else os.fspath(path)
        self._rows: dict[frozenset[tuple[str, str]], Row] = {}
        self._ranks = {frozenset(point.items()): rank for rank, point in enumerate(points)}
        self._values = {value for point in points for value in point.values()}
        self._output: Output | None = None
        if self._name is not None:
            ending(self._name, (".csv", ".json"))
            self._load(self._name)

    @contextmanager
    def writing(self, outputs: Outputs) -> Iterator[str | None]:
        """Meanwhile changes go to the file, and no other sweep can have it. Raises InputError.

        If it is the file of another sweep, that is renamed, and its new name is given.
        """
        name = self._name
        assert name is not None

        def recognises(file: BinaryIO) -> bool:
            read_sweep(name, file, self._sweep, self._values)
            return True

        output = outputs.claim(name, Kind("the file of a sweep", recognises))
        with locked(output, _BUSY):
            moved = None if self._load(name) else output.set_aside()
            self._output = output
            try:
                yield moved
            finally:
                self._output = None

    def get(self, point: Point) -> Row | None:
        row = self._rows.get(frozenset(point.items()))
        return row and row._replace(constants=point)

    def put(self, row: Row) -> None:
        self._rows[frozenset(row.constants.items())] = row
        self._save(list(self._rows))

    def drop_grid(self) -> None:
        """Leaves in the file only the rows of other points, and removes it if there are none."""
        if others := [key for key in self._rows if key not in self._ranks]:
            self._save(others)
        elif self._output is not None:
            with suppress(FileNotFoundError):
                os.remove(self._output.target)

    def _save(self, keys: list[frozenset[tuple[str, str]]]) -> None:
        if (output := self._output) is not None:
            keys.sort(key=lambda key: self._ranks.get(key, -1))
            sweep = self._sweep._replace(rows=[self._rows[key] for key in keys])
            text = sweep.as_csv() if is_csv(output.name) else json.dumps(sweep.as_json(), indent=1)
            output.write([text])

    def _load(self, name: str) -> bool:
        """False if the file has the rows of another sweep."""
        saved = None
        try:
            if os.path.isfile(target := os.path.realpath(name)):
                with open(target, "rb") as file:
                    saved = read_sweep(name, file, self._sweep, self._values)
        except OSError as error:
            raise InputError(f"cannot read {name}: {error.strerror}") from None
        is_ours = saved is None or saved.fingerprint == self._sweep.fingerprint
        rows = saved.rows if saved and is_ours else ()
        self._rows = {frozenset(row.constants.items()): row for row in rows}
        return is_ours

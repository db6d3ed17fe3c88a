"""The file in which a sweep keeps its rows, and from which it goes on."""

import csv
import io
import json
import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from wms_symbolic.api.model import constant_text
from wms_symbolic.errors import InputError
from wms_symbolic.experiments.grids import Point
from wms_symbolic.experiments.processes import Limits
from wms_symbolic.experiments.rows import CONSTANT, FORMAT, STAMP, VERDICT, VERSION, Row, Sweep
from wms_symbolic.reports.files import check_writable, write_whole

_LARGEST = 1 << 28  # bytes
_ELSEWHERE = "it is left as it is; choose another file"


class SavedRows:
    """Rows by their point, also those of points outside the present grid. `path` may be None."""

    def __init__(
        self, sweep: Sweep, path: str | os.PathLike[str] | None, points: Sequence[Point]
    ) -> None:
        """Raises InputError for a file that a sweep did not write, or that was added to since.

        The file of another sweep is renamed, and `moved` is then its new path.
        """
        self._sweep = sweep
        self._path = None if path is None else Path(path)
        self._rows: dict[frozenset[tuple[str, str]], Row] = {}
        self._ranks = {frozenset(point.items()): rank for rank, point in enumerate(points)}
        self.moved: Path | None = None
        if self._path is None:
            return
        if self._path.suffix.lower() not in (".csv", ".json"):
            raise InputError(f"cannot tell the format of {path}", hint="end it in .csv or .json")
        check_writable(self._path)
        saved = _read(self._path)
        if saved is not None and saved.fingerprint == sweep.fingerprint:
            self._rows = {frozenset(row.constants.items()): row for row in saved.rows}
        elif saved is not None:
            self.moved = _move_aside(self._path)

    def get(self, point: Point) -> Row | None:
        row = self._rows.get(frozenset(point.items()))
        return row and row._replace(constants=point)

    def put(self, row: Row) -> None:
        self._rows[frozenset(row.constants.items())] = row
        if self._path is not None:
            keys = sorted(self._rows, key=lambda key: self._ranks.get(key, -1))
            sweep = self._sweep._replace(rows=[self._rows[key] for key in keys])
            text = sweep.as_csv() if _is_csv(self._path) else json.dumps(sweep.as_json(), indent=1)
            write_whole(self._path, [text])


def _is_csv(path: Path) -> bool:
    return path.suffix.lower() == ".csv"


def _read(path: Path) -> Sweep | None:
    """None if there is nothing to lose. All of a file must be understood, as it is written anew."""
    try:
        if not path.exists() or path.stat().st_size == 0:
            return None
        if path.stat().st_size > _LARGEST:
            raise ValueError(path)
        text = path.read_text(encoding="utf-8-sig")
        return _from_csv(path, text) if _is_csv(path) else _from_json(path, text)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, csv.Error):
        message = f"{path} holds data that a sweep did not write"
        raise InputError(message, hint=_ELSEWHERE) from None


def _from_json(path: Path, text: str) -> Sweep:
    saved = json.loads(text)
    _check_format(path, saved["format"], saved["version"])
    rows = [_row(row, row["constants"], row["verdicts"]) for row in saved["rows"]]
    sweep = Sweep(saved["model"], saved["constants"], saved["formulas"], saved["fingerprint"], rows)
    whole = all(
        row.constants.keys() == {*sweep.constants} and row.verdicts.keys() == {*sweep.formulas}
        for row in rows
    )
    if not whole or sweep.as_json() != saved:
        raise ValueError(path)
    return sweep


def _from_csv(path: Path, text: str) -> Sweep:
    header, *lines = csv.reader(io.StringIO(text))
    names = [name.removeprefix(CONSTANT) for name in header[: header.index("status")]]
    formulas = [name.removeprefix(VERDICT) for name in header if name.startswith(VERDICT)]
    kind, version, fingerprint = lines[0][header.index(STAMP)].split("/")
    _check_format(path, kind, int(version))
    rows = []
    for line in lines:
        cells = dict(zip(header, (cell.removeprefix("'") for cell in line), strict=True))
        fields = {
            name: cell if name in ("status", "message") else json.loads(cell or "null")
            for name, cell in list(cells.items())[len(names) : -1]
        }
        constants = dict(zip(names, cells.values(), strict=False))
        rows.append(_row(fields, constants, {name: fields[VERDICT + name] for name in formulas}))
    sweep = Sweep("", names, formulas, fingerprint, rows)
    if list(csv.reader(io.StringIO(sweep.as_csv()))) != [header, *lines]:
        raise ValueError(path)
    return sweep


def _row(fields: dict[str, Any], constants: dict[str, Any], verdicts: dict[str, Any]) -> Row:
    def given(name: str, kind: type) -> Any:
        return None if fields[name] is None else kind(fields[name])

    return Row(
        {name: constant_text(name, value) for name, value in constants.items()},
        str(fields["status"]),
        given("states", int),
        bool(fields["counted"]),
        {name: None if holds is None else bool(holds) for name, holds in verdicts.items()},
        float(fields["seconds"]),
        int(fields["memory"]),
        str(fields["message"]),
        Limits(given("timeout", float), given("memory_limit", float)),
    )


def _check_format(path: Path, kind: str, version: int) -> None:
    if kind != FORMAT:
        raise ValueError(kind)
    if version != VERSION:
        message = f"{path} has version {version} of the sweep format; this release reads {VERSION}"
        raise InputError(message, hint=_ELSEWHERE)


def _move_aside(path: Path) -> Path:
    names = (path.with_suffix(f".old-{number}{path.suffix}") for number in count(1))
    target = next(name for name in names if not os.path.lexists(name))
    try:
        return path.rename(target)
    except OSError as error:
        raise InputError(f"cannot rename {path}: {error.strerror}") from None

"""Reads the CSV or JSON file of a sweep, in any version of the format up to the present one.

The file will be written anew from what is read, so all of it must be understood. A row of version 1
has no `release`; there was only one that wrote it.
"""

import csv
import io
import json
import re
from collections.abc import Collection, Iterator, Set
from decimal import Decimal
from typing import Any, BinaryIO, get_args

from wms_symbolic.api.loaded_models import constant_text
from wms_symbolic.batch.running.own_runs import Row, Status
from wms_symbolic.batch.running.pipelines import Limits
from wms_symbolic.batch.sweeps.sweep_rows import (
    CONSTANT,
    FIELDS,
    FIRST_RELEASE,
    FORMAT,
    STAMP,
    VERDICT,
    VERSION,
    Sweep,
)
from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.outputs import ELSEWHERE

_LARGEST = 1 << 28  # bytes
_KEYS = {"format", "version", "model", "constants", "formulas", "fingerprint", "rows"}
_PRINTED_KEYS = {"complete", "stopped", "timed_out"}  # of --json; they tell of that run alone
_SPREADSHEET_DIGITS = 15
_NUMBER, _NOTHING = (int, float), (type(None),)
_TYPES: dict[str, tuple[type, ...]] = {
    "status": (str,),
    "states": (int, *_NOTHING),
    "counted": (bool,),
    "seconds": _NUMBER,
    "memory": (int,),
    "message": (str,),
    "timeout": (*_NUMBER, *_NOTHING),
    "memory_limit": (*_NUMBER, *_NOTHING),
    "release": (str,),
}


class _Foreign(Exception):
    """Something in the file that a sweep does not write. The argument says what."""


def read_sweep(name: str, file: BinaryIO, expected: Sweep, values: set[str]) -> Sweep | None:
    """None if the file has no rows. Raises InputError, and OSError.

    `values` are those of the grid, which stay as they are even if they look like `TRUE`.
    """
    content = file.read(_LARGEST + 1)
    try:
        if len(content) > _LARGEST:
            raise _Foreign(f"it is larger than {_LARGEST >> 20} MiB")
        text = content.decode("utf-8-sig")
        if not text.strip():
            return None
        found = _from_csv(name, text, values) if is_csv(name) else _from_json(name, text)
        if found is not None:
            _check_names(found, expected)
        return found
    except UnicodeDecodeError:
        why = "it is not UTF-8 text"
    except (_Foreign, csv.Error) as error:
        why = str(error)
    raise InputError(f"{name} holds data that a sweep did not write: {why}", hint=ELSEWHERE)


def is_csv(name: str) -> bool:
    return name.lower().endswith(".csv")


def _from_json(name: str, text: str) -> Sweep:
    try:
        saved = json.loads(text)
    except (ValueError, RecursionError):
        raise _Foreign("it is not JSON") from None
    match saved:
        case {"format": kind, "version": int(version)} if kind == FORMAT:
            _check_version(name, version)
        case _:
            raise _Foreign(f"its `format` is not {FORMAT}")
    _check_keys("the key", saved.keys() - _PRINTED_KEYS, _KEYS)
    match saved:
        case {
            "model": str(model),
            "constants": list(constants),
            "formulas": list(formulas),
            "fingerprint": str(fingerprint),
            "rows": list(rows),
        } if all(isinstance(name, str) for name in constants + formulas):
            found = [_json_row(f"row {n}", row, version) for n, row in enumerate(rows, 1)]
            return Sweep(model, constants, formulas, fingerprint, found)
    raise _Foreign("a key has a value of the wrong type")


def _json_row(place: str, row: object, version: int) -> Row:
    match row:
        case {"constants": dict(constants), "verdicts": dict(verdicts), **fields} if all(
            isinstance(value, int | str) for value in constants.values()
        ):
            texts = {name: constant_text(name, value) for name, value in constants.items()}
            _check_keys(f"in {place} the key", set(fields), _fields(version))
            return _row(place, texts, verdicts, {str(key): fields[key] for key in fields})
    raise _Foreign(f"{place} lacks its constants or verdicts")


def _from_csv(name: str, text: str, values: set[str]) -> Sweep | None:
    """Also as a spreadsheet saves it again: with semicolons, decimal commas or `TRUE`."""
    for delimiter in ",;\t":
        lines = _lines(text, delimiter)
        _, header = next(lines, (0, [""]))
        if {"status", STAMP} <= set(header):
            break
    else:
        raise _Foreign(f"its first line has no columns `status` and `{STAMP}`")
    records = {}
    for number, cells in lines:
        if len(cells) != len(header):
            raise _Foreign(f"line {number} has {len(cells)} cells, and the first {len(header)}")
        records[f"line {number}"] = dict(zip(header, cells, strict=True))
    if len(set(header)) < len(header):
        raise _Foreign("two columns have one name")
    stamps = {record[STAMP] for record in records.values()}
    if not stamps:
        _check_keys("the column", set(header).intersection(_fields(1)), _fields(1))
        return None
    stamp = re.fullmatch(rf"{FORMAT}/(\d{{1,9}})/(.+)", stamps.pop())
    if stamps or stamp is None:
        raise _Foreign(f"its column `{STAMP}` is not that of one sweep")
    _check_version(name, int(stamp[1]))
    fields = _fields(int(stamp[1]))
    _check_keys("the column", set(header).intersection(fields), fields)
    formulas = [column.removeprefix(VERDICT) for column in header if column.startswith(VERDICT)]
    others = {STAMP, *fields, *(VERDICT + formula for formula in formulas)}
    names = {column.removeprefix(CONSTANT): column for column in header if column not in others}
    rows = []
    for place, record in records.items():
        constants = {name: record[column].removeprefix("'") for name, column in names.items()}
        if not record["counted"].islower():  # a spreadsheet has been here
            lost = record["states"][_SPREADSHEET_DIGITS:]
            if lost and not lost.strip("0"):
                raise _rounded(name, place, record["states"])
            for constant, cell in constants.items():
                if cell.lower() in ("true", "false") and cell not in values:
                    constants[constant] = cell.lower()
        verdicts = {f: _value(record[VERDICT + f], delimiter) for f in formulas}
        given = {
            field: record[field].removeprefix("'")
            if str in _TYPES[field]
            else _value(record[field], delimiter)
            for field in fields
        }
        if isinstance(given["states"], float):
            raise _rounded(name, place, record["states"])
        rows.append(_row(place, constants, verdicts, given))
    return Sweep("", list(names), formulas, stamp[2], rows)


def _lines(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each with its number, but for empty ones, and without empty cells at its end."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
    for cells in reader:
        while cells and not cells[-1].strip():
            cells.pop()
        if cells:
            # A formula's name may end in a space.
            yield reader.line_num, [c if c.startswith(VERDICT) else c.strip() for c in cells]


def _value(cell: str, delimiter: str) -> object:
    """The Boolean, number or nothing that a cell spells, and otherwise its text."""
    text = cell.lower() if delimiter == "," else cell.lower().replace(",", ".")
    if text in ("", "true", "false"):
        return {"true": True, "false": False}.get(text)
    if whole := re.fullmatch(r"([0-9]{1,15})\.0|([0-9]+)", text):
        return int(Decimal(whole[1] or whole[2]))
    return float(text) if re.fullmatch(r"[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?", text) else cell


def _rounded(name: str, place: str, states: str) -> InputError:
    message = f"{name}: the count {states} in {place} seems to have been rounded by a spreadsheet"
    return InputError(message, hint="delete that line, and its point runs again")


def _row(
    place: str, constants: dict[str, str], verdicts: dict[str, Any], fields: dict[str, Any]
) -> Row:
    for name, value in fields.items():
        if type(value) not in _TYPES[name] or (name == "status" and value not in get_args(Status)):
            raise _Foreign(f"in {place}, `{name}` is {json.dumps(value)[:60]}")
    for name, holds in verdicts.items():
        if not isinstance(holds, bool | None):
            raise _Foreign(f"in {place}, the verdict on `{name}` is {json.dumps(holds)[:60]}")
    if fields["counted"] and fields["states"] is None:
        raise _Foreign(f"{place} has no count")
    limits = Limits(fields.pop("timeout"), fields.pop("memory_limit")).as_floats()
    fields = {"release": FIRST_RELEASE, **fields, "seconds": float(fields["seconds"])}
    return Row(constants=constants, verdicts=verdicts, limits=limits, **fields)


def _fields(version: int) -> list[str]:
    return [field for field in FIELDS if version > 1 or field != "release"]


def _check_version(name: str, version: int) -> None:
    if version > VERSION:
        message = f"{name} has version {version} of the sweep format, which needs a later release"
        hint = "it is left as it is; upgrade wms-symbolic, or choose another file"
        raise InputError(f"{message}; this one reads up to version {VERSION}", hint=hint)
    if version < 1:
        raise _Foreign(f"there is no version {version} of the format")


def _check_names(found: Sweep, expected: Sweep) -> None:
    """An added column looks like a constant, but the fingerprint tells which there are."""
    if found.fingerprint == expected.fingerprint:
        _check_keys("the column", set(found.constants), expected.constants)
        _check_keys("the formula", set(found.formulas), expected.formulas)
    points: dict[frozenset[tuple[str, str]], Row] = {}
    for row in found.rows:
        _check_keys("in a row the constant", set(row.constants), found.constants)
        _check_keys("in a row the formula", set(row.verdicts), found.formulas)
        if points.setdefault(frozenset(row.constants.items()), row) != row:
            raise _Foreign(f"it has two different rows for {row.label}")


def _check_keys(noun: str, found: Set[object], wanted: Collection[str]) -> None:
    for names, fault in (found - set(wanted), "is unknown"), (set(wanted) - found, "is missing"):
        if names:
            raise _Foreign(f"{noun} `{min(map(str, names))}` {fault}")

"""Gets the text of a model or a formula from a file."""

import codecs
import os
import sys
from functools import partial
from itertools import islice
from typing import BinaryIO

from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.syntax.diagnostics import FILE_BYTES, nearest

_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_TERM_FILE = b"\x00\x8b\xaf"  # how mCRL2's binary formats begin
_PIECE = 1 << 18
_SNIFFED = 4096  # bytes that tell whether a file is text
_PRINTER_SECONDS = 60  # after which mCRL2's tool is taken to hang


def _start(file: BinaryIO) -> bytes:
    """Just over FILE_BYTES at most. One read would reserve all that, however small the file."""
    return b"".join(islice(iter(partial(file.read, _PIECE), b""), FILE_BYTES // _PIECE + 1))


def read_source(path: str | os.PathLike[str], printer: str = "lpspp") -> Source:
    """The file's text with plain line ends. `-` is standard input.

    `printer` is the mCRL2 tool that turns a binary file of the expected kind into text.
    """
    name = os.fspath(path)
    try:
        if name == "-":
            name, content = "<stdin>", _start(sys.stdin.buffer) if sys.stdin else b""
        else:
            with open(name, "rb") as file:
                content = _start(file)
    except FileNotFoundError:
        raise InputError(f"cannot read {name}: no such file", None, _similar_file(name)) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or str(error)
        raise InputError(f"cannot read {name}: {reason.lower()}") from None
    if len(content) <= FILE_BYTES and content.startswith(_TERM_FILE):
        content = _pretty_printed(name, content, printer)
    if len(content) > FILE_BYTES:
        raise InputError(f"{name} is larger than the limit of {FILE_BYTES >> 20} MiB")
    start = content[:_SNIFFED]
    if start.startswith(_WIDE_MARKS) or _alternates_with_zeros(start):
        raise InputError(f"{name} is encoded as UTF-16 or UTF-32", None, "save it as UTF-8")
    if b"\0" in start:
        raise InputError(f"{name} is a binary file, not mCRL2 text")
    text = content.decode("utf-8-sig", errors="replace")
    return Source(name, text.replace("\r\n", "\n").replace("\r", "\n"))


def _alternates_with_zeros(start: bytes) -> bool:
    even, odd = start[:16:2], start[1:16:2]
    return len(start) >= 4 and ((all(even) and not any(odd)) or (all(odd) and not any(even)))


def _similar_file(name: str) -> str | None:
    folder, file = os.path.split(name)
    try:
        return nearest(file, os.listdir(folder or "."))
    except OSError:
        return None


def _pretty_printed(name: str, content: bytes, printer: str) -> bytes:
    import shutil
    import tempfile

    from wms_symbolic.other_programs import output_of

    binary = f"{name} is a binary mCRL2 file"
    if shutil.which(printer) is None:
        hint = f"put mCRL2's {printer} on PATH, or give the file as text"
        raise InputError(f"{binary}, and reading it needs {printer}", None, hint)
    is_process = printer == "lpspp"
    command = [printer, "--format=internal"] if is_process else [printer]
    failure = f"{binary}, but {printer} cannot read it"
    try:
        with tempfile.TemporaryDirectory() as folder:  # tracepp cannot read a pipe
            copy = os.path.join(folder, "input")
            with open(copy, "wb") as file:
                file.write(content)
            printed = output_of([*command, copy], _PRINTER_SECONDS, failure)
    except OSError as error:
        raise InputError(f"{failure}: {error}") from None
    if not is_process:
        return printed
    from wms_symbolic.language.linear_text import linear_text

    try:
        return linear_text(printed.decode(errors="replace")).encode()
    except ValueError:
        hint = "use the lpspp of mCRL2 202607, or give the model as text"
        raise InputError(f"{binary}, and lpspp prints it in an unknown form", None, hint) from None

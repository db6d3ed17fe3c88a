"""Output files, which appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from wms_symbolic.errors import InputError


def write_whole(path: str | os.PathLike[str], chunks: Iterable[str | bytes]) -> None:
    """Raises InputError if the file cannot be written: if possible, before any chunk is made.

    The text gathers in a file without a name, so a run that is killed leaves nothing behind.
    """
    target = _target(path)
    folder = os.path.dirname(target)
    copy = os.path.join(folder, f".{os.urandom(8).hex()}.part")
    with _writing(path), tempfile.TemporaryFile(dir=folder) as gathered:
        for chunk in chunks:
            gathered.write(
                chunk.encode(errors="backslashreplace") if isinstance(chunk, str) else chunk
            )
        gathered.seek(0)
        try:
            with open(copy, "xb") as file:
                shutil.copyfileobj(gathered, file)
            os.replace(copy, target)
        finally:
            with suppress(FileNotFoundError):
                os.remove(copy)


def make_folder(path: str | os.PathLike[str]) -> None:
    """Raises InputError unless files can be written there afterwards."""
    with _writing(path):
        with suppress(FileExistsError):
            os.makedirs(path)
        tempfile.TemporaryFile(dir=path).close()


def check_writable(path: str | os.PathLike[str]) -> None:
    """Raises now the InputError that `write_whole` would raise after a long run."""
    with _writing(path):
        tempfile.TemporaryFile(dir=os.path.dirname(_target(path))).close()


def _target(path: str | os.PathLike[str]) -> str:
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise InputError(f"cannot write {os.fspath(path)}: it is not a regular file")
    return target


@contextmanager
def _writing(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"cannot write {os.fspath(path)}: {reason}") from None

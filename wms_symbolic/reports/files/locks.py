"""Keeps two runs from adding to one file, since each would write it without the other's rows.

The file itself is replaced at every write, so the lock is on an empty one beside it. The system
releases it when its holder ends, however that happens; a lock file that is left means nothing.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.outputs import Output


@contextmanager
def locked(output: Output, hint: str) -> Iterator[None]:
    """Raises InputError at once, with this hint, if another run has the file."""
    path = os.path.join(output.folder, f".{os.path.basename(output.target)}.lock")
    try:
        descriptor = _take(path)
    except BlockingIOError:
        raise output.refusal("another run is writing it", hint) from None
    except OSError as error:
        raise output.refusal(f"{path} cannot be locked: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):
            if os.fstat(descriptor).st_size == 0:
                os.remove(path)
        os.close(descriptor)


def _take(path: str) -> int:
    if os.name != "posix":
        raise InputError("saving measurements needs Linux or macOS", hint="use WSL")
    import fcntl

    while True:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with suppress(FileNotFoundError):  # its last holder has just removed it
                if os.path.samestat(os.fstat(descriptor), os.stat(path)):
                    return descriptor
        except BaseException:
            os.close(descriptor)
            raise
        os.close(descriptor)

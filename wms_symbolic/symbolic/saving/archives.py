"""The envelope of a saved space: a zip archive whose comment is a digest of all bytes before it.

    PK... wms-symbolic.json ... model.mcrl2 ... states.dddmp ... sha256:9f86d0...

So no byte can change unnoticed, not even one that readers of zip files skip. Every version of the
format has this envelope, with the description as its first member.
"""

import io
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from hashlib import sha256

from wms_symbolic.symbolic.saving.snapshots import Damaged, need

DESCRIPTION = "wms-symbolic.json"
_MARK = b"sha256:"
_DIGITS = 64
# Our level of deflation shrinks nothing more than 230-fold, while the best one does so 1,030-fold.
_MOST_GROWTH = 500


def packed(members: Mapping[str, Iterable[bytes]]) -> bytes:
    """The same bytes for the same members: they have no date."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = _MARK + bytes(_DIGITS)
        for name, chunks in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
    content = buffer.getbuffer()
    content[-_DIGITS:] = sha256(content[:-_DIGITS]).hexdigest().encode()
    return bytes(content)


def is_archive(start: bytes) -> bool:
    """Whether a file that starts like this is a saved space, or was one."""
    return start.startswith(b"PK\3\4") and start.startswith(DESCRIPTION.encode(), 30)


class Archive:
    """Raises Damaged."""

    def __init__(self, content: bytes) -> None:
        digest = _MARK + sha256(memoryview(content)[:-_DIGITS]).hexdigest().encode()
        need(content.endswith(digest), "it was cut short or altered")
        self._most = _MOST_GROWTH * len(content)
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise Damaged("it is no zip archive") from None

    def read(self, name: str) -> bytes:
        try:
            member = self._zip.getinfo(name)
            need(member.compress_type == zipfile.ZIP_DEFLATED, f"{name} is not deflated")
            need(member.file_size <= self._most, f"{name} unpacks to far more than it holds")
            with self._zip.open(member) as file:
                return file.read(member.file_size)  # and no more, if that size is untrue
        except (KeyError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            raise Damaged(f"its member {name} cannot be read") from None

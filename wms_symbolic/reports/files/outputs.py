"""Output files. They appear whole or not at all, and replace only an earlier file of their kind.

page = Outputs(inputs=["model.mcrl2"]).claim("verdicts.html", file_kinds.PAGE)  # before the work
page.write([text])                                                              # after it
"""

import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeAlias

from wms_symbolic.errors import InputError
from wms_symbolic.reports.files.file_kinds import Kind, trace_kind

AnyPath: TypeAlias = str | os.PathLike[str]

ELSEWHERE = "it is left as it is; choose another file"
_MOVE_IT = "it is left as it is; move it, or choose another folder"
_SOURCE_ENDINGS = ".mcrl2", ".mcf", ".ltl"


def ending(path: AnyPath, endings: Collection[str]) -> str:
    """The one of these that the name has, and that chooses the file's format. Raises InputError."""
    for known in endings:
        if os.fspath(path).lower().endswith(known):
            return known
    *others, last = endings
    hint = f"end the name in {', '.join(others)} or {last}"
    raise InputError(f"cannot tell in which format to write {os.fspath(path)}", hint=hint)


class Outputs:
    """The files of one run, of which none may be another, or one of the `inputs`.

    Nor may one be where the standard output goes. An input `-` is the standard input.
    """

    def __init__(self, inputs: Iterable[AnyPath] = ()) -> None:
        self._uses: list[tuple[AnyPath | int, str]] = [
            (0, "the standard input") if os.fspath(path) == "-" else (path, f"the input {path}")
            for path in inputs
        ]
        self._uses += (1, "the standard output"), (2, "the standard error")
        self._claimed: dict[object, str] = {}

    def claim(self, path: AnyPath, kind: Kind, hint: str | None = None) -> "Output":
        """Raises InputError unless the file may be written. `hint` is for a mistaken name."""
        with _writing(path):
            output = Output(path, kind, hint or ELSEWHERE)
            if not os.path.basename(path):  # `realpath` drops the final slash
                raise output.refusal("it names a folder", "name a file")
            identity = _identity(output.target) or output.target
            for used, use in self._uses:
                with suppress(OSError):  # whoever reads that input will say so
                    if _identity(used) == identity:
                        raise output.refusal(f"it is also {use}")
            if other := self._claimed.get(identity) or self._claimed.get(output.target):
                why = f"it is also the output {other}"
                raise output.refusal(why, "give each output a file of its own")
            output.check()
            tempfile.TemporaryFile(dir=output.folder).close()
        self._claimed[identity] = self._claimed[output.target] = output.name  # writing moves it
        return output


class TraceFile:
    """Claimed at once, for a trace of a model with these actions. Each step raises InputError."""

    def __init__(
        self, outputs: Outputs, path: AnyPath, actions: Collection[str], hint: str | None = None
    ) -> None:
        self._output = outputs.claim(path, trace_kind(actions), hint)

    def save(self, labels: Iterable[str]) -> str:
        """Gives the path of the file."""
        self._output.write(f"{label}\n" for label in labels)
        return self._output.name


class TraceFolder:
    """Made at once, for a TraceFile of each name."""

    def __init__(self, outputs: Outputs, path: AnyPath, actions: Collection[str]) -> None:
        make_folder(path)
        self._claim = partial(TraceFile, outputs, actions=actions, hint=_MOVE_IT)
        self._path = path
        self._files: dict[str, TraceFile] = {}

    def claim(self, *names: str) -> None:
        for name in names:
            if name not in self._files:
                self._files[name] = self._claim(os.path.join(self._path, name))

    def save(self, name: str, labels: Iterable[str]) -> str:
        """Gives the path of the file, which has been claimed."""
        return self._files[name].save(labels)


class Output:
    """A file that `Outputs.claim` has granted. Links lead from its `name` to its `target`."""

    def __init__(self, path: AnyPath, kind: Kind, hint: str) -> None:
        self.name = os.fspath(path)
        self.target = os.path.realpath(path)
        self.folder = os.path.dirname(self.target)
        self._kind = kind
        self._hint = hint
        self._known: tuple[int, int, int] | None = None  # of the content that is of this kind

    def write(self, chunks: Iterable[str | bytes], aside: str | None = None) -> None:
        """Raises InputError, also if other data has come to be in the file since it was claimed.

        The text gathers in a file without a name, so a run that is killed leaves nothing behind.
        Once it is whole, the old file gets the name `aside`, if there is one.
        """
        copy = os.path.join(self.folder, f".{os.urandom(8).hex()}.part")
        with _writing(self.name), tempfile.TemporaryFile(dir=self.folder) as gathered:
            for chunk in chunks:
                gathered.write(
                    chunk.encode(errors="backslashreplace") if isinstance(chunk, str) else chunk
                )
            gathered.seek(0)
            old = self.check()
            mode = 0o666 if old is None else old.st_mode & 0o600
            try:
                with open(copy, "xb", opener=lambda name, how: os.open(name, how, mode)) as file:
                    shutil.copyfileobj(gathered, file)
                    if old is not None:  # or a crash of the machine could leave neither
                        file.flush()
                        os.fsync(file.fileno())
                if old is not None:
                    _copy_access(self.target, old, copy)
                self._known = _version(os.stat(copy))
                if aside is not None:
                    os.rename(self.target, aside)
                os.replace(copy, self.target)
            finally:
                with suppress(FileNotFoundError):
                    os.remove(copy)

    def spare_name(self) -> str:
        """The first free one like `NAME.old-1.csv`."""
        stem, ending = os.path.splitext(self.target if os.path.islink(self.name) else self.name)
        number = 1
        while os.path.lexists(aside := f"{stem}.old-{number}{ending}"):
            number += 1
        return aside

    def set_aside(self) -> str:
        """Gives the file its `spare_name`, and leaves an empty one."""
        with _writing(aside := self.spare_name()):
            old = os.stat(self.target)
            os.rename(self.target, aside)
            os.close(os.open(self.target, os.O_CREAT | os.O_EXCL, old.st_mode & 0o600))
            _copy_access(aside, old, self.target)
        return aside

    def confirm(self) -> None:
        """Raises InputError unless it may still be written."""
        with _writing(self.name):
            self.check()

    def check(self) -> os.stat_result | None:
        """The status of the file that writing would replace. Raises InputError and OSError."""
        if self.target.lower().endswith(_SOURCE_ENDINGS):
            raise self.refusal(f"{os.path.basename(self.target)} names a model or a formula")
        try:
            old = os.stat(self.target)
        except FileNotFoundError:
            return None
        if not stat.S_ISREG(old.st_mode):
            raise self.refusal("it is not a regular file", "name a file")
        if old.st_size and _version(old) != self._known:
            with open(self.target, "rb") as file:
                if not self._kind.recognises(file):
                    raise self.refusal(f"it exists, and is not {self._kind.noun}")
            self._known = _version(old)
        if not os.access(self.target, os.W_OK):
            raise self.refusal("it is read-only", "make it writable, or choose another file")
        return old

    def refusal(self, why: str, hint: str | None = None) -> InputError:
        return InputError(f"cannot write {self.name}: {why}", hint=hint or self._hint)


def make_folder(path: AnyPath) -> None:
    """Raises InputError unless files can be written there afterwards."""
    with _writing(path):
        with suppress(FileExistsError):
            os.makedirs(path)
        tempfile.TemporaryFile(dir=path).close()


def _identity(file: AnyPath | int) -> tuple[int, int] | None:
    """The same for all names of a regular file."""
    try:
        status = os.stat(file)
    except FileNotFoundError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _version(status: os.stat_result) -> tuple[int, int, int]:
    return status.st_ino, status.st_size, status.st_mtime_ns


def _copy_access(source: str, old: os.stat_result, copy: str) -> None:
    """The owner, the mode and any access list. A group that is not the old one gets no rights."""
    if sys.platform != "win32":
        for owners in (-1, old.st_gid), (old.st_uid, -1):
            with suppress(OSError):  # only root may give a file away
                os.chown(copy, *owners)
    with suppress(PermissionError):  # from a file system that has no modes
        if os.stat(copy).st_gid == old.st_gid:
            shutil.copystat(source, copy)
            os.utime(copy)
        else:
            os.chmod(copy, old.st_mode & 0o707)


@contextmanager
def _writing(path: AnyPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise InputError(f"cannot write {os.fspath(path)}: {reason}") from None

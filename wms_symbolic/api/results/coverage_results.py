"""What never happens in a model, as users see it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from textwrap import wrap
from typing import NamedTuple, cast

from wms_symbolic.api.held_spaces import HeldSpace
from wms_symbolic.coverage.findings import Finding, action_text, shortened
from wms_symbolic.coverage.leftovers import unused_actions, unused_processes
from wms_symbolic.coverage.watching import Watch
from wms_symbolic.errors import LimitReached, Position, WmsError
from wms_symbolic.graphs import grouped
from wms_symbolic.language.trees.processes import MultiAction
from wms_symbolic.reports.wording import counted
from wms_symbolic.symbolic.space import Space

_WIDTH = 100


class Occurrence(NamedTuple):
    """An action where the model's text has it: its name, and its `text` with the arguments.

    If it never happens, it has a `cause` and a `reason`. Unless that is a first cause, it
    `follows` from the occurrence at this line and column.
    """

    action: str
    text: str
    line: int
    column: int
    cause: str | None = None
    reason: str | None = None
    follows: tuple[int, int] | None = None

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = self._asdict()
        if self.follows is not None:
            fields["follows"] = dict(zip(("line", "column"), self.follows, strict=True))
        return fields if self.cause else {k: v for k, v in fields.items() if v is not None}


@dataclass(frozen=True, repr=False)
class Coverage:
    """Of the `occurrences` of actions in a model's text, those that `never` happen.

    While it is not `complete`, `never` is empty, and `unseen` has those that have not happened so
    far. Both are in the order of the text. `str(coverage)` tells it all, first causes first.
    """

    model: str
    occurrences: int
    never: tuple[Occurrence, ...]
    unseen: tuple[Occurrence, ...]
    unused_actions: tuple[str, ...]
    unused_processes: tuple[str, ...]
    complete: bool

    def __repr__(self) -> str:
        return f"<Coverage of {self.model}: {self._summary()}>"

    def __str__(self) -> str:
        return self.text()

    def text(self, details: bool = True) -> str:
        """Without `details`, only the count and the first causes."""
        lines = [self._summary()]
        following = grouped(self.never, lambda one: one.follows)
        for one in following.get(None, ()):
            lines += [f"{self.model}:{one.line}:{one.column}: {shortened(one.text)}"]
            lines += [f"  {one.reason}"]
            if details and (others := following.get((one.line, one.column))):
                lines += _consequences(others)
        if details and self.unseen:
            lines += [f"{self.model}:{o.line}:{o.column}: {shortened(o.text)}" for o in self.unseen]
        if details and self.unused_actions:
            lines.append(f"declared, but in no process: {', '.join(self.unused_actions)}")
        if details and self.unused_processes:
            lines.append(f"never called: {', '.join(self.unused_processes)}")
        return "\n".join(lines)

    def as_json(self) -> dict[str, object]:
        fields: dict[str, object] = {
            "never": [one.as_json() for one in self.never] if self.complete else None,
            "occurrences": self.occurrences,
            "unused_actions": list(self.unused_actions),
            "unused_processes": list(self.unused_processes),
            "complete": self.complete,
        }
        return fields if self.complete else fields | {"unseen": [o.as_json() for o in self.unseen]}

    def _summary(self) -> str:
        total = f"{counted(self.occurrences, 'action')} in the text"
        if not self.complete:
            return f"{len(self.unseen):,} of {total} not seen so far (incomplete)"
        if not self.never:
            return f"every action can happen ({self.occurrences:,} in the text)"
        summary = f"{len(self.never):,} of {total} can never happen"
        first = sum(one.follows is None for one in self.never)
        return summary if first == len(self.never) else f"{summary}, for {counted(first, 'cause')}"


def _consequences(occurrences: list[Occurrence]) -> list[str]:
    names = ", ".join([f"{one.action}\0({one.line}:{one.column})" for one in occurrences])
    lines = wrap(
        names,
        _WIDTH,
        initial_indent="  so also never: ",
        subsequent_indent="    ",
        break_long_words=False,
    )
    return [line.replace("\0", " ") for line in lines]


def coverage(held: HeldSpace, interim: Callable[[Coverage], None]) -> Coverage:
    monitor, specification = held.system.monitor, held.model.network.specification
    make = partial(Space, engine=held.engine, monitor=monitor, aside=True)
    watch = held.kept("coverage", lambda: Watch(held.system, make))
    written = watch.occurrences.written
    total = sum([len(occurrence.actions) or 1 for occurrence in written.values()])
    unused = tuple(unused_actions(specification)), tuple(unused_processes(specification))

    def report() -> None:
        unseen = [o for at in written if at not in watch.happened for o in _told(written[at])]
        interim(Coverage(held.model.name, total, (), tuple(unseen), *unused, False))

    progress = monitor.progress
    try:
        watch.finish(lambda: held.show(cast(Space, watch.space)), report)
        never = tuple(_explained(written, _findings(watch)))
    except LimitReached:
        with suppress(LimitReached):
            watch.look()
        report()
        raise
    except WmsError:
        raise
    except BaseException:
        held.forget("coverage")  # its space, if it has its own, may be left half changed
        raise
    finally:
        held.show(held.symbolic)
        monitor.progress = progress
    return Coverage(held.model.name, total, never, (), *unused, True)


def _findings(watch: Watch) -> Mapping[Position, Finding]:
    if len(watch.happened) == len(watch.occurrences.written):
        return {}
    from wms_symbolic.coverage.dead_steps import Causes

    return Causes(watch).findings()


def _told(occurrence: MultiAction) -> list[Occurrence]:
    found = [(a.signature.name, action_text(a), a.at) for a in occurrence.actions]
    found = found or [("tau", "tau", occurrence.at)]
    return [Occurrence(name, text, at.line, at.column) for name, text, at in found]


def _explained(
    written: Mapping[Position, MultiAction], findings: Mapping[Position, Finding]
) -> Iterator[Occurrence]:
    """The later actions of a multi-action follow from its first."""
    for at, (cause, reason, follows) in findings.items():
        root = _told(written[follows or at])[0]
        for one in _told(written[at]):
            place = None if one == root else (root.line, root.column)
            yield one._replace(cause=cause, reason=reason, follows=place)

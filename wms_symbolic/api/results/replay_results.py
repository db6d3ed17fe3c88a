"""From a user's trace to how far a model can follow it."""

import os
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wms_symbolic.api.loaded_models import InputFile
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.errors import Source
from wms_symbolic.explicit.trace_replay import read_trace, replay
from wms_symbolic.language.reading import read_source
from wms_symbolic.network.labels import label_text
from wms_symbolic.network.network import Network
from wms_symbolic.reports.text.story import story
from wms_symbolic.reports.wording import counted

_ALTERNATIVES = 20


class Replay(NamedTuple):
    """How far a model follows a trace of `length` labels: `trace` is the longest possible prefix.

    If that is not all, `stuck` is the next label, and `possible` has those that could come instead.
    """

    trace: Trace
    length: int
    stuck: str | None
    possible: tuple[str, ...]

    @property
    def complete(self) -> bool:
        return self.stuck is None

    def __bool__(self) -> bool:
        return self.complete

    @property
    def headline(self) -> str:
        if self.complete:
            return f"The whole trace is possible: {counted(self.length, 'step')}."
        return f"Step {len(self.trace) + 1} of {self.length} is not possible: {self.stuck}"

    def __str__(self) -> str:
        return "\n".join([*story(self.trace.steps), *self._outcome()])

    def _repr_html_(self) -> str:
        from wms_symbolic.reports.html import pages

        return pages.fragment(pages.trace(self.trace.steps), pages.verbatim(self._outcome()))

    def _outcome(self) -> Iterator[str]:
        yield self.headline
        if not self.complete:
            yield "Possible instead:" if self.possible else "No step is possible there."
            yield from (f"  {label}" for label in self.possible[:_ALTERNATIVES])
            if len(self.possible) > _ALTERNATIVES:
                yield f"  and {len(self.possible) - _ALTERNATIVES:,} more"

    def as_json(self) -> dict[str, object]:
        return {
            "replayed": self.complete,
            "length": self.length,
            "trace": list(self.trace),
            "stuck": self.stuck,
            "possible": list(self.possible),
            "steps": [step.as_json() for step in self.trace.steps],
        }


def replayed(network: Network, trace: str | os.PathLike[str] | Iterable[str]) -> Replay:
    if isinstance(trace, str | os.PathLike):
        source = read_source(trace, printer="tracepp")
        inputs = [InputFile(trace)]
    else:
        source = Source("<trace>", "\n".join(trace))
        inputs = []
    labels = read_trace(source, network)
    found = replay(network, labels)
    return Replay(
        Trace.of(network, found.steps, inputs),
        len(labels),
        None if found.stuck is None else label_text(found.stuck, network.evaluator),
        tuple(label_text(label, network.evaluator) for label in found.possible),
    )

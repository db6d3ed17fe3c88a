"""From a user's trace to how far a model can follow it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from wms_symbolic.api.results.check_results import Replay
from wms_symbolic.api.results.told_traces import Trace
from wms_symbolic.errors import Source
from wms_symbolic.explicit.trace_replay import read_trace, replay
from wms_symbolic.language.reading import read_source
from wms_symbolic.network.labels import label_text
from wms_symbolic.reports.files.outputs import located

if TYPE_CHECKING:
    from wms_symbolic.api.models import Model


def replayed(model: Model, trace: str | os.PathLike[str] | Iterable[str]) -> Replay:
    network = model.network
    if isinstance(trace, str | os.PathLike):
        source = read_source(trace, printer="tracepp")
        inputs = [located(trace)]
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

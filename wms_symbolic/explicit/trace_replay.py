"""Reads a trace, and follows it through a model that may have several steps for each label."""

from collections.abc import Iterator, Sequence

from wms_symbolic.errors import LimitReached, Position, Source
from wms_symbolic.explicit.following import Follower, Replay
from wms_symbolic.explicit.sights import Sight
from wms_symbolic.language.reading import read_multi_action
from wms_symbolic.network.labels import label
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label

STEP_LIMIT = 1_000_000  # a trace with many silent steps can fit exponentially many runs


def read_trace(source: Source, network: Network) -> list[Label]:
    """The labels of a trace in mCRL2's plain text form: a multi-action on each line."""
    return [label for _, label in placed_labels(source, network)]


def placed_labels(source: Source, network: Network) -> Iterator[tuple[Position, Label]]:
    known: dict[str, Label] = {network.terminate.name: ((network.terminate, ()),), "tau": ()}
    start = 0
    for line in source.text.split("\n"):
        text = line.strip()
        if text and not text.startswith("%"):
            if text not in known:
                actions = read_multi_action(source, network.specification, start, start + len(line))
                known[text] = label(
                    (action.signature, tuple(map(network.evaluator.shown, action.arguments)))
                    for action in actions
                )
            yield Position(source, start + line.index(text)), known[text]
        start += len(line) + 1


def replay(network: Network, labels: Sequence[Label]) -> Replay:
    """Finds a run with just these labels."""
    follower = Follower(Sight(network), labels)
    found = follower.follow(2 * (STEP_LIMIT + len(labels)))  # a step, and the state after it
    if found is None:
        raise LimitReached(
            f"the trace fits too many runs: after {STEP_LIMIT:,} steps were tried, "
            f"none had gone beyond its step {follower.fitted}"
        )
    return found

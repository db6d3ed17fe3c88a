"""Follows a sequence of labels through a model that may have several steps for each."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from wms_symbolic.errors import EvaluationError, LimitReached, Source, Undecided
from wms_symbolic.language.reading import read_multi_action
from wms_symbolic.network.labels import action_text, label, label_text
from wms_symbolic.network.model import Label, State, Step
from wms_symbolic.network.network import Network
from wms_symbolic.network.stepper import Stepper

STEP_LIMIT = 1_000_000


class Replay(NamedTuple):
    """`steps` follow the longest possible prefix of the trace.

    If that is not all of it, `stuck` is the first label that cannot be taken, number
    `len(steps) + 1`, and `possible` has the labels that some run of the prefix could take instead.
    """

    steps: list[Step]
    stuck: Label | None
    possible: list[Label]

    @property
    def complete(self) -> bool:
        return self.stuck is None


def read_trace(source: Source, network: Network) -> list[Label]:
    """The labels of a trace in mCRL2's plain text form: a multi-action on each line."""
    labels = []
    known: dict[str, Label] = {network.terminate.name: ((network.terminate, ()),), "tau": ()}
    start = 0
    for line in source.text.split("\n"):
        text = line.strip()
        if text and not text.startswith("%"):
            if text not in known:
                actions = read_multi_action(source, network.specification, start, start + len(line))
                known[text] = label(
                    (action.signature, tuple(map(network.evaluator.value, action.arguments)))
                    for action in actions
                )
            labels.append(known[text])
        start += len(line) + 1
    return labels


def replay(
    network: Network, labels: Sequence[Label], check: Callable[[], object] | None = None
) -> Replay:
    """Finds a run with these labels. `check` is called often, and may raise to stop the search.

    Labels match if they read the same, since a text cannot tell `a(1)` of Nat from that of Int.
    """
    try:
        network.exact_rules()
    except Undecided:
        # A run by the smaller steps is a run; that there is none proves nothing.
        result = _Search(network, labels, check, exact=False).run()
        if not result.complete:
            raise
        return result
    return _Search(network, labels, check, exact=True).run()


class _Search:
    """Depth first, so that silent steps cost nothing until a wrong choice among them shows."""

    def __init__(
        self,
        network: Network,
        labels: Sequence[Label],
        check: Callable[[], object] | None,
        exact: bool,
    ) -> None:
        self._network = network
        self._stepper = Stepper(network)
        self._labels = labels
        self._check = check
        self._exact = exact
        self._texts: dict[Label, list[str]] = {}
        self._path: list[Step] = []

    def run(self) -> Replay:
        try:
            return self._search()
        except EvaluationError as error:
            error.trace = [label_text(step.label, self._network.evaluator) for step in self._path]
            raise

    def _search(self) -> Replay:
        path = self._path
        seen: list[dict[State, None]] = [{self._network.initial: None}]
        longest: list[Step] = []
        choices: list[Iterator[Step]] = []
        spare = STEP_LIMIT + len(self._labels)
        while len(path) < len(self._labels):
            if len(choices) == len(path):
                state = path[-1].target if path else self._network.initial
                choices.append(self._steps(state, self._labels[len(path)]))
            if self._check is not None:
                self._check()
            spare -= 1
            if spare < 0:
                raise LimitReached(
                    f"the trace fits too many runs: after {STEP_LIMIT:,} steps were tried, "
                    f"none had gone beyond its step {len(seen) - 1}"
                )
            step = next(choices[-1], None)
            if step is None:
                if len(path) > len(longest):
                    longest = path.copy()
                if not path:
                    return Replay(longest, self._labels[len(longest)], self._possible(seen[-1]))
                choices.pop()
                path.pop()
                continue
            if len(seen) == len(path) + 1:
                seen.append({})
            if step.target not in seen[len(path) + 1]:
                seen[len(path) + 1][step.target] = None
                path.append(step)
        return Replay(path, None, [])

    def _steps(self, state: State, wanted: Label) -> Iterator[Step]:
        names = sorted(signature.name for signature, _ in wanted)
        text = self._text(wanted)
        for rule in self._stepper.rules_at(state, self._exact):
            if [signature.name for signature, _ in rule.actions] == names:
                yield from self._stepper.steps_by(state, rule, lambda own: self._text(own) == text)

    def _text(self, label: Label) -> list[str]:
        if label not in self._texts:
            self._texts[label] = sorted(action_text(*a, self._network.evaluator) for a in label)
        return self._texts[label]

    def _possible(self, states: dict[State, None]) -> list[Label]:
        """A step whose label has no value is none that the trace could have taken."""
        labels: set[Label] = set()
        for state in states:
            if self._check is not None:
                self._check()
            for rule in self._stepper.rules_at(state, self._exact):
                with suppress(EvaluationError):
                    labels.update(s.label for s in self._stepper.steps_by(state, rule, alone=True))
        return sorted(labels, key=self._text)

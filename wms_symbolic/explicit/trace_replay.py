"""Follows a sequence of labels through a model that may have several steps for each."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from itertools import chain, combinations_with_replacement, product, starmap
from typing import NamedTuple

from wms_symbolic.errors import EvaluationError, LimitReached, Source, Undecided
from wms_symbolic.explicit.stepper import RuleIndex, Stepper
from wms_symbolic.language.reading import read_multi_action
from wms_symbolic.network.labels import action_text, label, label_text
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Rule, Shape, State, Step, shape_of
from wms_symbolic.network.rules.instances import dealt

STEP_LIMIT = 1_000_000  # a trace with many silent steps can fit exponentially many runs


class Replay(NamedTuple):
    """`steps` follow the longest possible prefix of the trace.

    If that is not all of it, `stuck` is the first label that cannot be taken, number
    `len(steps) + 1`, and `possible` has the labels that some run of the prefix could take instead.
    Where there are too many multi-actions to list, it lacks those that fall apart.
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
                    (action.signature, tuple(map(network.evaluator.shown, action.arguments)))
                    for action in actions
                )
            labels.append(known[text])
        start += len(line) + 1
    return labels


def replay(network: Network, labels: Sequence[Label]) -> Replay:
    """Finds a run with these labels.

    Labels match if they read the same, since a text cannot tell `a(1)` of Nat from that of Int.
    A step that cannot be computed matters only if no run is found without it.
    """
    search = _Search(network, labels)
    found = search.run()
    if search.fault is not None and not found.complete:
        raise search.fault
    return found


class _Search:
    """Depth first, so that silent steps cost nothing until a wrong choice among them shows."""

    def __init__(self, network: Network, labels: Sequence[Label]) -> None:
        self._network = network
        self._stepper = Stepper(network)
        self._lenient = Stepper(network.lenient())
        self.fault: EvaluationError | None = None
        self._instances = cache(_instances)
        self._labels = labels
        self._indices: dict[tuple[str, ...], RuleIndex] = {}
        text = partial(action_text, evaluator=network.evaluator)
        self._text = cache(lambda label: sorted(starmap(text, label)))
        self._path: list[Step] = []

    def run(self) -> Replay:
        path = self._path
        seen: list[dict[State, None]] = [{self._network.initial: None}]
        longest: list[Step] = []
        choices: list[Iterator[Step]] = []
        spare = STEP_LIMIT + len(self._labels)
        while len(path) < len(self._labels):
            if len(choices) == len(path):
                state = path[-1].target if path else self._network.initial
                choices.append(self._steps(state, self._labels[len(path)]))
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
        names = tuple([signature.name for signature, _ in wanted])
        if names not in self._indices:
            rules = [r for s in self._shapes(names) for r in self._network.repertoire.having(s)]
            self._indices[names] = RuleIndex(self._network, rules)
        for rule in self._indices[names].at(state):
            yield from self._steps_by(state, rule, wanted)

    def _steps_by(self, state: State, rule: Rule, wanted: Label) -> Iterator[Step]:
        def fits(own: Label) -> bool:
            return self._text(own) == self._text(wanted)

        try:
            yield from self._stepper.steps_by(state, rule, fits)
        except EvaluationError as error:
            # The rule may have an open input, to which the label gives a value.
            for instance in self._instances(rule, wanted):
                yield from self._steps_by(state, instance, wanted)
            if not self._instances(rule, wanted):
                if self.fault is None:
                    error.trace = [label_text(s.label, self._network.evaluator) for s in self._path]
                    self.fault = error
                yield from self._lenient.steps_by(state, rule, fits)

    def _shapes(self, names: tuple[str, ...]) -> Iterator[Shape]:
        """Those of the labels with these names, each of which may have several signatures."""
        network = self._network
        made = (signature for rule in network.rules for signature, _ in rule.actions)
        known = dict.fromkeys([*network.specification.actions, network.terminate, *made])
        choices = [
            combinations_with_replacement([s for s in known if s.name == name], count)
            for name, count in Counter(names).items()
        ]
        return (shape_of(chain.from_iterable(choice)) for choice in product(*choices))

    def _possible(self, states: dict[State, None]) -> list[Label]:
        """A step whose label has no value is none that the trace could have taken."""
        labels: dict[Label, None] = {}
        try:
            index = RuleIndex(self._network, self._network.exact_rules())
        except Undecided:
            index = RuleIndex(self._network, self._network.rules)
        for state in states:
            for rule in index.at(state):
                with suppress(EvaluationError):
                    steps = self._stepper.steps_by(state, rule, alone=True)
                    labels.update((step.label, None) for step in steps)
        return sorted(labels, key=self._text)


def _instances(rule: Rule, wanted: Label) -> list[Rule]:
    if rule.given or rule.shape != shape_of(signature for signature, _ in wanted):
        return []
    return [replace(rule, given=given) for given in dict.fromkeys(dealt(rule, wanted)) if given]

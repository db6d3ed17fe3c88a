"""Weak trace inclusion by the textbook, on the stepper's graphs; and random pairs of models."""

import random
import re

from tests.support.networks import ACTIONS, TooLarge, explicit, network_of, random_network
from wms_symbolic.errors import WmsError
from wms_symbolic.explicit.stepper import Stepper
from wms_symbolic.network.labels import action_text
from wms_symbolic.network.weak_rules import WeakRules

_MUTATIONS = [
    (r"\bd0\b", "d1"),
    (r"\bd1\b", "d2"),
    (r"\b1\b", "2"),
    (r"\b0\b", "1"),
    (r"\btrue\b", "false"),
    (r" \. P", " . tau . P"),
    (r" \. P", " . (tau + tau . tau) . P"),
    (r" \. P", " . e . P"),
    (r" \. P", " . delta . P"),
    (r"\n  \+ ", "\n  + tau . "),
    (r"\n  \+ ", "\n  + false -> "),
]


def random_pair(seed):
    """Two texts, of which one is mostly a mutant of the other, and names to hide."""
    chance = random.Random(seed)
    text = random_network(seed, 400)
    other = random_network(seed + 1, 400) if chance.random() < 0.15 else _mutant(text, chance)
    hidden = {name for name in ACTIONS if chance.random() < (0, 0.3, 0.7)[seed % 3]}
    return *chance.sample([text, other], 2), sorted(hidden)


def _mutant(text, chance):
    for _ in range(30):
        pattern, new = chance.choice(_MUTATIONS)
        if found := list(re.compile(pattern).finditer(text, text.index("proc"))):
            at = chance.choice(found)
            mutant = text[: at.start()] + new + text[at.end() :]
            try:
                explicit(network_of(mutant), 1500)
            except (TooLarge, WmsError):
                continue
            return mutant
    return text


class Graph:
    """All transitions, or only those that count as one step of a shortest trace."""

    def __init__(self, network, hidden, single=False):
        self.initial, self.steps = network.initial, {}
        stepper, weak = Stepper(network), WeakRules(network, set(hidden))
        rules = weak.whole if single else network.exact_rules()
        for state in explicit(network).states:
            self.steps[state] = {
                (_seen(step.label, network, hidden), step.target)
                for rule in rules
                for step in stepper.steps_by(state, rule)
            }

    def closure(self, states):
        found = list(dict.fromkeys(states))
        for state in found:
            found += {to for label, to in self.steps[state] if not label} - set(found)
        return frozenset(found)

    def after(self, states, label):
        return self.closure(to for s in states for own, to in self.steps[s] if own == label)

    def has(self, labels):
        states = self.closure([self.initial])
        for label in labels:
            states = self.after(states, "|".join(sorted(label.split("|"))))
        return bool(states)


def _seen(label, network, hidden):
    texts = (action_text(*a, network.evaluator) for a in label if a[0].name not in hidden)
    return "|".join(sorted(texts))


def shortest_excess(model, spec):
    """The number of steps, or None if there is no such trace."""
    layer = seen = {(model.initial, spec.closure([spec.initial]))}
    length, moves = 0, {}
    while layer:
        length, found = length + 1, set()
        for state, subset in layer:
            for label, target in model.steps[state]:
                if (subset, label) not in moves:
                    moves[subset, label] = spec.after(subset, label) if label else subset
                found.add((target, moves[subset, label]))
        if not all(subset for _, subset in found):
            return length
        layer = found - seen
        seen = seen | layer
    return None

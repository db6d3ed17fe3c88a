"""The rules of a network as an observer sees them, who misses `tau` and some hidden actions.

    a || b || h, with h hidden:      a,  b,  a|b,  and a silent rule for h

A silent step beside another step is left out, since the two can also be taken one after the other.
So these rules have the model's weak traces, and no companions.
"""

from collections.abc import Set
from dataclasses import replace
from functools import cached_property, partial
from math import inf

from wms_symbolic.data.values.neutral_text import NeutralText
from wms_symbolic.data.values.stuck import demand
from wms_symbolic.errors import EvaluationError, InputError, Undecided
from wms_symbolic.language.trees.printing import called
from wms_symbolic.network.labels import label_text, without
from wms_symbolic.network.network import Network
from wms_symbolic.network.parts import Label, Rule, Shape

SILENT = "tau"


class WeakRules:
    """Raises Undecided if the visible actions can happen together in too many ways."""

    def __init__(self, network: Network, hidden: Set[str], most: float = inf) -> None:
        """Steps of several agents are joined only while they have fewer than `most` actions."""
        self.network = network
        self.hidden = hidden
        rules = network.repertoire.concurrency.seen(partial(_size, hidden), most)
        self.silent = [rule for rule in rules if not self.names(rule)]
        self.visible = [self._masked(rule) for rule in rules if self.names(rule)]
        """These have only their visible `actions`."""
        self._rules = rules
        self.doubts: dict[str, InputError] = {}
        """For each `text` so far that may mean the same as another, why that cannot be told."""
        self.printed: dict[str, str] = {}
        """For each so far that another model may be unable to read, how this one prints it."""

    @cached_property
    def whole(self) -> list[Rule]:
        """All rules with the model's own labels, for the steps of a trace."""
        return [self._pinned(rule) for rule in self._rules]

    def names(self, rule: Rule) -> list[str]:
        """Those of its visible actions, in the order of a label."""
        return sorted(s.name for s, _ in rule.actions if s.name not in self.hidden)

    def text(self, label: Label) -> str:
        """What is seen of it. It does not depend on the sorts, so two models can share it."""
        evaluator, seen = self.network.evaluator, without(label, self.hidden)
        neutral = NeutralText(evaluator.sorts)
        texts = [called(s.name, [*map(neutral, values, s.sorts)]) for s, values in seen]
        text = "|".join(sorted(texts)) or SILENT
        if not neutral.is_term:
            printed = self.printed[text] = label_text(seen, evaluator)
            if not neutral.is_exact:
                message = f"cannot tell whether {printed} equals a label of the other file"
                hint = "write it in the same way in both files, or show its values instead"
                self.doubts[text] = Undecided(message, hint=hint)
        try:
            for _, values in seen:
                demand(evaluator.carrier.unpack(values))
        except EvaluationError as error:
            self.doubts[text] = error
        return text

    def _pinned(self, rule: Rule) -> Rule:
        """A hidden argument that accepts any value, and that nobody uses, shows its default."""
        used = {c for s, columns in rule.actions if s.name not in self.hidden for c in columns}
        used.update(c for group in rule.apart for columns in group for c in columns)
        for port, columns in zip(rule.ports, rule.columns, strict=True):
            used.update(c for at, c in enumerate(columns) if at not in port.ignored)
        default = self.network.evaluator.default
        given = {
            column: default(sort)
            for signature, columns in rule.actions
            for column, sort in zip(columns, signature.sorts, strict=True)
            if column not in used
        }
        return replace(rule, given=tuple(sorted(given.items()))) if given else rule

    def _masked(self, rule: Rule) -> Rule:
        unseen = tuple(action for action in rule.actions if action[0].name in self.hidden)
        seen = tuple(action for action in rule.actions if action not in unseen)
        return replace(rule, actions=seen, hidden=rule.hidden + unseen) if unseen else rule


def paired(model: Network, specification: Network, hidden: Set[str]) -> tuple[WeakRules, WeakRules]:
    """Enough rules of each to tell whether the model has a trace that the specification lacks.

    If that never has two actions at once, the model needs pairs of actions, and no triples.
    """
    own, other = (
        n.repertoire.concurrency.widest(partial(_size, hidden)) for n in (model, specification)
    )
    return WeakRules(model, hidden, other + 1), WeakRules(specification, hidden, own)


def _size(hidden: Set[str], shape: Shape) -> int:
    return sum([count for signature, count in shape if signature.name not in hidden])


def first_name(text: str) -> str:
    """That of the first action in the text of a label."""
    return text.partition("(")[0].partition("|")[0]

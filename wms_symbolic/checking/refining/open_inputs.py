"""The rules of a specification whose labels are too many to list. The model's label picks one.

`sum n: Nat. a(n) . S(n)`, when the model does `a(3)`:      the instance of that rule for n = 3
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from wms_symbolic.errors import InputError, Source, Undecided
from wms_symbolic.explicit.stepper import RuleIndex
from wms_symbolic.language.reading import read_multi_action
from wms_symbolic.language.syntax.diagnostics import SyntaxFault
from wms_symbolic.language.trees.printing import called
from wms_symbolic.language.trees.terms import Apply, Symbol, Term
from wms_symbolic.language.trees.traversal import subterms
from wms_symbolic.network.parts import Rule, State, shape_of
from wms_symbolic.network.rules.instances import Given, dealt
from wms_symbolic.network.weak_rules import WeakRules, first_name
from wms_symbolic.system.tuning import Tuning


class OpenInputs:
    def __init__(self, weak: WeakRules, model: WeakRules, tuning: Tuning) -> None:
        self._weak, self._model = weak, model
        self._network = network = weak.network
        self.rules = {
            rule: weak.names(rule)
            for rule in weak.visible
            if any(columns for _, columns in rule.actions)
            and any(s.query.cost > tuning.asked_candidates for s in network.stages(rule, True))
        }
        """Each with the names of its actions."""
        self._instances: dict[str, list[Rule]] = {}

    def instances(self, label: str) -> list[Rule]:
        """They have all steps of the `rules` with this label, and maybe others."""
        if label not in self._instances:
            self._instances[label] = [
                replace(rule, given=given)
                for rule, names in self.rules.items()
                if first_name(label) in names
                for given in self._given(rule, label)
            ]
        return self._instances[label]

    def patterns(self, states: Iterable[State]) -> Iterator[str]:
        """Those of the rules that the control points in some of these states do not rule out."""
        index = RuleIndex(self._network, list(self.rules))
        for rule in dict.fromkeys(rule for state in states for rule in index.at(state)):
            yield "|".join(sorted([called(s.name, ["_"] * len(own)) for s, own in rule.actions]))

    def _given(self, rule: Rule, label: str) -> Iterable[Given]:
        """The label is read as if the specification had only the rule's actions."""
        signatures = tuple(dict.fromkeys(signature for signature, _ in rule.actions))
        own = self._network.specification._replace(actions=signatures)
        printed, shown = self._model.printed.get(label), self._network.evaluator.shown
        try:
            actions = read_multi_action(Source("<label>", printed or label), own)
            read = tuple([(one.signature, tuple(map(shown, one.arguments))) for one in actions])
        except SyntaxFault as fault:
            self._doubt(rule, label, fault.message)
            return ()
        except InputError:  # its values are not of the rule's sorts
            actions, read = (), ()
        if printed and self._weak.text(read) != label:
            self._doubt(rule, label, f"{printed} does not mean the same in this file")
        for name in self._overloaded(term for action in actions for term in action.arguments):
            self._doubt(rule, label, f"{label} does not tell which `{name}` is meant")
        if shape_of(signature for signature, _ in read) != rule.shape:
            return ()
        return dict.fromkeys(dealt(rule, read))

    def _overloaded(self, terms: Iterable[Term]) -> Iterator[str]:
        """The names in these terms that several constructors of one sort have."""
        constructors = self._network.evaluator.sorts.constructors
        for part in (part for term in terms for part in subterms(term)):
            if type(part) is Apply and type(head := part.head) is Symbol:
                names = [one.symbol.name for one in constructors(part.sort)]
                if names.count(head.name) > 1:
                    yield head.name

    def _doubt(self, rule: Rule, label: str, why: str) -> None:
        """The instances may lack some steps with this label, so no failure may rest on it."""
        message = f"cannot give a label of the model to this open input: {why}"
        self._model.doubts.setdefault(label, Undecided(message, rule.ports[0].summands[0].at))

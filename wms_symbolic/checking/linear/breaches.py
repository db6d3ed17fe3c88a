"""Says where a run breaks a formula, in the user's words.

For j = 1, `{req(j)}` holds at step 2, but `F {ack(j)}` fails from step 2 on.
"""

from wms_symbolic.checking.linear.claims import Claim
from wms_symbolic.checking.linear.fair_loops import after
from wms_symbolic.checking.linear.linear_form import LinearForm
from wms_symbolic.checking.linear.runs import TRUE, Truths
from wms_symbolic.checking.phrases import quoted_formula, reading, value_phrase
from wms_symbolic.data.values.representation import Value
from wms_symbolic.graphs import reachable
from wms_symbolic.language.trees.terms import Variable
from wms_symbolic.network.network import Network


class Breach:
    """It follows the negated formula, which is true on the run, while one part is to blame."""

    def __init__(self, network: Network, form: LinearForm, truths: Truths, root: Claim) -> None:
        self._network = network
        self._form = form
        self._truths = truths
        self._values = dict(root.environment)
        self._premise: tuple[Claim, int] | None = None
        self._claim, self._at = root, 0
        while self._descend():
            self._values |= {n: self._claim.environment[n] for n in self._claim.node.free}

    @property
    def is_past(self) -> bool:
        """Whether a single position is to blame, so that what a loop lacks does not matter."""
        return self._claim.timeless

    def _descend(self) -> bool:
        claim, truths = self._claim, self._truths
        parts = list(claim.parts)
        if claim.kind == "X":
            self._at = truths.after(self._at)
        elif claim.kind == "U":
            self._at = self._first(parts[1])
        elif claim.kind == "||":
            parts = [min([p for p in parts if truths.of(p)[self._at] == TRUE], key=self._delay)]
        elif claim.kind != "&&" or not parts:
            return False
        elif len(parts) > 1:
            premises = [part for part in parts if part.node in self._form.conditions]
            if not premises:
                return False
            parts.remove(premises[0])
            self._premise = premises[0], self._at
        self._claim = parts[-1]
        return True

    def _first(self, claim: Claim) -> int:
        """The next position at which it is true."""
        at, truth = self._at, self._truths.of(claim)
        while truth[at] != TRUE:
            at = self._truths.after(at)
        return at

    def _delay(self, claim: Claim) -> int:
        """Of several choices that all hold, the one that does so first explains most."""
        return self._first(claim.parts[1]) if claim.kind == "U" else self._at

    def text(self) -> str:
        form, claim = self._form, self._claim
        witnesses, read = dict[Variable, Value](), ""
        if claim.timeless and self._at < len(self._truths.states):
            leaves = [one for one in reachable(claim, lambda c: c.parts) if one.kind == "state"]
            cases = [(leaf.node, leaf.environment) for leaf in leaves]
            witnesses, read = reading(self._network, form, cases, self._truths.states[self._at])
        text = self._clause(claim, self._at) + (read and f", where {read}")
        if (
            claim.always
            and (again := claim.always.eventually)
            and again.timeless
            and self._truths.run.loop
        ):
            self._at = len(self._truths.run.stem)
            text += f", since in each round of the loop {self._clause(again, self._first(again))}"
        if self._premise is not None:
            link = "but" if claim.node.origin.negated else "and"
            text = f"{self._clause(*self._premise)}, {link} {text}"
        values = {form.variables[number]: value for number, value in sorted(self._values.items())}
        named = {v.name: value_phrase(form, v, value) for v, value in (values | witnesses).items()}
        text = f"for {', '.join(named.values())}, {text}" if named else text
        return f"{text[0].upper()}{text[1:]}."

    def _clause(self, claim: Claim, at: int) -> str:
        formula, negated = claim.node.origin
        run = self._truths.run
        kinds = {one.kind for one in reachable(claim, lambda c: c.parts)}
        if not claim.parts and claim.meaning is None:
            when = ""
        elif claim.timeless and "step" not in kinds:
            when = after(at)
        elif run.endless and not run.loop and at == len(run.stem):
            when = "in the deadlock"
        elif claim.timeless:
            when = f"at step {at + 1:,}"
        else:
            when = f"from step {at + 1:,} on" if at else "from the start"
        noun = "premise" if claim.node in self._form.conditions else "subformula"
        return f"{quoted_formula(formula, noun)} {'fails' if negated else 'holds'} {when}".rstrip()

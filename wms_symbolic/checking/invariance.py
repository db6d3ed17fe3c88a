"""Tests an invariant on the states of a space, which takes no step, no game and no tester.

`[true*]val(P.n < 3)` and `G val(P.n < 3)`       ask for a state in which `P.n < 3` is not true
"""

from contextlib import suppress
from typing import NamedTuple

from wms_symbolic.checking.arenas.predicates import is_always, state_expression
from wms_symbolic.checking.formulas.invariants import invariant_condition
from wms_symbolic.checking.formulas.normalising import NormalForm
from wms_symbolic.errors import InputError
from wms_symbolic.system.transition_system import Expression, TransitionSystem


class Invariant(NamedTuple):
    """A mu-calculus formula, and the condition on one state that it says is always true."""

    form: NormalForm
    condition: Expression

    @classmethod
    def of(cls, form: NormalForm) -> "Invariant | None":
        """None if the formula says anything else."""
        term = invariant_condition(form.root) if form.has_modality else None
        return None if term is None else cls(form, state_expression(form, term, {}))

    def is_broken(self, space: TransitionSystem) -> bool:
        """Whether it is false in some state found so far, and has a value in all."""
        if not is_always(space, self.condition):
            with suppress(InputError):
                return space.values(self.condition, space.reached).keys() - {True} == {False}
        return False

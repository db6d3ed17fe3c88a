"""Finds, by a fixpoint of its own, the states from which a DIRAC job can no longer be done."""

from pathlib import Path

from wms_symbolic import load

space = load(Path(__file__).parents[1] / "dirac" / "wms.mcrl2").explore()

hopeful = new = space.states.where("status(Store.table . 0) == Done")
while new:
    new = space.pre(new) - hopeful
    hopeful |= new
hopeless = space.states - hopeful

formula = "<true* . exists t: Table . state(t) && val(is_at(t, 0, Done, Any))>true"
print(f"{hopeless.count():,} of {space.count():,} states are hopeless")
print("The model checker agrees:", space.satisfying(formula) == hopeful)
print("The quickest way to lose hope:")
print(space.trace_to(hopeless))

"""Derives which statuses a DIRAC job can have while its wrapper finishes, and checks the result."""

from pathlib import Path

import sympy

from wms_symbolic import load

MODEL = Path(__file__).parents[1] / "dirac" / "wms.mcrl2"
STATUS = "status(Store.table . 0)"

space = load(MODEL).explore()
finishing = space.states.where("JobAgent@Finish")
invariant = sympy.simplify_logic(finishing.to_sympy(STATUS))
print("Statuses:", *finishing.project(STATUS))
print("In LaTeX:", sympy.latex(invariant))

# A formula speaks of names and not of bits, so it can be tried on another model.
atomic = load(MODEL, {"discipline": "Atomic"}).explore().states.where("JobAgent@Finish")
print("It holds with atomic writes too:", atomic <= atomic.where(invariant))

# The wrapper has just written Completed, but that is no invariant.
trace = space.trace_to(finishing.where(f"{STATUS} == Failed"))
print(f"The job can be Failed there, after {len(trace)} steps that end in {trace[-1]}")

"""Changes the order of an engine's variables in steps that cannot overflow its table.

OxiDD ends the process if it runs out of nodes while it reorders. But lifting one variable, however
far, at most doubles a diagram: what it passes is needed once for each of its values. So each step
lifts only as many variables as the table has room for.
"""

from collections.abc import Container, Sequence

from wms_symbolic.symbolic.bdd.engine import Engine
from wms_symbolic.system.tuning import TUNING


def reorder(engine: Engine, old: Sequence[int], new: Sequence[int], used: Container[int]) -> bool:
    """Go from the present order to a new one, or else back; tell whether the new one was reached.

    No large diagram depends on the variables outside `used`.
    """
    engine.collect()
    most = TUNING.reorder_growth * max(engine.nodes(), TUNING.reorder_nodes)
    orders = [list(old)]
    while orders[-1] != list(new):
        nodes = max(engine.nodes(), 1)
        # One doubling is kept in hand, for the nodes that a swap makes before it frees others.
        doublings = (engine.capacity // nodes).bit_length() - 2
        if doublings < 1 or nodes > most:
            for order in reversed(orders[:-1]):
                engine.arrange(order)
            return False
        orders.append(_towards(orders[-1], new, used, doublings))
        engine.arrange(orders[-1])
    return True


def _towards(old: Sequence[int], new: Sequence[int], used: Container[int], lifts: int) -> list[int]:
    """As much of the top of `new` as so many lifts give, and below it the rest as in `old`."""
    top: dict[int, None] = {}
    waiting = (variable for variable in old if variable in used and variable not in top)
    highest = next(waiting, None)
    for variable in new:
        if variable == highest:
            highest = next(waiting, None)
        elif variable in used:
            if not lifts:
                break
            lifts -= 1
        top[variable] = None
    return [*top, *(variable for variable in old if variable not in top)]

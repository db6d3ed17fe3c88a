"""State sets beside the explicit stepper's states."""

from functools import cache

from tests.support.networks import explicit, random_network
from wms_symbolic import loads
from wms_symbolic.api.states.single_states import shown_states

# Tasks pass through `Desk.tasks`; the worker holds one only while it is at `Busy`.
OFFICE = """\
sort Phase = struct fresh | taken | done;
     Task = struct task(size: Nat, phase: Phase);
map  set: List(Task) # Nat # Phase -> List(Task);
var  t: Task; l: List(Task); i: Nat; p: Phase;
eqn  set(t |> l, i, p) = if(i == 0, task(size(t), p) |> l, t |> set(l, Int2Nat(i - 1), p));
act  add, offer, accept, take, report, note, finish: Nat;
proc Desk(room: Nat, tasks: List(Task)) =
       sum n: Nat . (n < 3 && #tasks < room) -> add(n) . Desk(room, tasks <| task(n, fresh))
     + sum i: Nat . (i < #tasks && phase(tasks . i) == fresh) ->
         offer(i) . Desk(room, set(tasks, i, taken))
     + sum i: Nat . note(i) . Desk(room, set(tasks, i, done));
     Worker(finished: Nat) = sum i: Nat . accept(i) . Busy(finished, i);
     Busy(finished: Nat, held: Nat) = report(held) . Worker(finished + 1);
init allow({add, take, finish},
       comm({offer | accept -> take, report | note -> finish}, Desk(2, []) || Worker(0)));
"""


class Explicit:
    """A model with its `states` and `transitions`, the states being as users see them."""

    def __init__(self, text):
        self.model = loads(text)
        self.plain = explicit(self.model.network)
        shown = shown_states(self.model.network, self.plain.states)
        self.shown = dict(zip(self.plain.states, shown, strict=True))
        self.states = set(self.shown.values())
        self.transitions = [
            (self.shown[source], label, self.shown[target])
            for source, label, target in self.plain.transitions
        ]


@cache
def random_model(seed):
    return Explicit(random_network(seed, 600))

"""Models in which pollers select jobs from a store's table, and write to them later.

They differ in how the table and the selections are held.
"""

from typing import NamedTuple


class Table(NamedTuple):
    sort: str
    first: str
    read: str
    written: str


class Selection(NamedTuple):
    """`plans` says that job `i` is selected, to get status `s`."""

    sort: str
    empty: str
    has: str
    plans: str
    added: str
    removed: str


TABLES = {
    "list": Table("List(Status)", "filled(jobs, s0)", "t . i", "put(t, i, s)"),
    "function": Table("Nat -> Status", "lambda i: Nat . s0", "t(i)", "t[i -> s]"),
}
SELECTIONS = {
    "function": Selection(
        "Nat -> Status", "lambda i: Nat . none", "h(i) != none", "h(i) == s", "h[i -> s]",
        "h[i -> none]",
    ),
    "function from 1": Selection(
        "Pos -> Status", "lambda i: Pos . none", "h(i + 1) != none", "h(i + 1) == s",
        "h[i + 1 -> s]", "h[i + 1 -> none]",
    ),
    "array": Selection(
        "List(Status)", "filled(jobs, none)", "h . i != none", "h . i == s", "put(h, i, s)",
        "put(h, i, none)",
    ),
    "set": Selection("FSet(Nat)", "{}", "i in h", "i in h && s == to", "h + {i}", "h - {i}"),
    "bag": Selection("FBag(Nat)", "{:}", "i in h", "i in h && s == to", "h + {i: 1}", "h - {i: 1}"),
    "set of plans": Selection(
        "FSet(Plan)", "{}", "plan(to, i) in h", "plan(s, i) in h", "h + {plan(s, i)}",
        "h - {plan(s, i)}",
    ),
    "mirrored set": Selection(
        "FSet(Int)", "{}", "jobs - 1 - i in h", "jobs - 1 - i in h && s == to",
        "h + {jobs - 1 - i}", "h - {jobs - 1 - i}",
    ),
    "sorted list": Selection(
        "List(Nat)", "[]", "i in h", "i in h && s == to", "insert(i, h)", "remove(i, h)"
    ),
    "queue": Selection(
        "List(Nat)", "[]", "i in h", "h != [] && i == head(h) && s == to", "h <| i", "tail(h)"
    ),
}  # fmt: skip


def pollers(table, selection, jobs, changes):
    """A poller for each of the `changes`, which are pairs of numbers of statuses."""
    table, held = TABLES[table], SELECTIONS[selection]
    agents = " || ".join(f"Poller(s{old}, s{new}, {held.empty})" for old, new in changes)
    return f"""\
sort Status = struct none | s0 | s1 | s2 | s3 | s4;
     Plan = struct plan(Status, Nat);
map jobs: Nat;
    filled: Nat # Status -> List(Status);
    put: List(Status) # Nat # Status -> List(Status);
    insert, remove: Nat # List(Nat) -> List(Nat);
var i, j: Nat; s, old: Status; t: List(Status); l: List(Nat);
eqn jobs = {jobs};
    filled(i, s) = if(i == 0, [], s |> filled(Int2Nat(i - 1), s));
    put([], i, s) = [];
    put(old |> t, i, s) = if(i == 0, s |> t, old |> put(t, Int2Nat(i - 1), s));
    insert(i, []) = [i];
    insert(i, j |> l) = if(i < j, i |> j |> l, j |> insert(i, l));
    remove(i, []) = [];
    remove(i, j |> l) = if(i == j, l, j |> remove(i, l));
act ask, tell, select, order, obey, write: Nat # Status;
proc Store(t: {table.sort}) = sum i: Nat . (i < jobs) -> (
       tell(i, {table.read}) . Store() + sum s: Status . obey(i, s) . Store({table.written}));
     Poller(from, to: Status, h: {held.sort}) = sum i: Nat, s: Status . (i < jobs) -> (
         (s == to && !({held.has})) -> ask(i, from) . Poller(h = {held.added})
       + (s != none && {held.plans}) -> order(i, s) . Poller(h = {held.removed}));
init allow({{select, write}}, comm({{ask | tell -> select, order | obey -> write}},
  Store({table.first}) || {agents}));
"""

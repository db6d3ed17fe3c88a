"""Small random models with terms that may have no value, and what the stepper makes of them."""

import random

from tests.support.networks import TooLarge, explicit, network_of
from wms_symbolic.errors import EvaluationError

_DATA = """\
sort D = struct d0 | d1 | d2;
     Job = struct idle?is_idle | job(owner: D, tries: Nat);
map half: Nat -> Nat; rest: List(Nat); flag: Bool; first: List(Nat) -> Nat;{}
var k: Nat; t: List(Nat);
eqn half(0) = 0; half(2) = 1; first(k |> t) = k;
act ask, give, pass: Nat; show: List(Nat); tick;
    look: List(Nat) # Job # (Nat -> Nat) # Nat # D;
"""

_CLIENTS = ("sum x: Nat . ask(x) . Client(x)", "ask(m) . Client(1) + tick . Client(2)")

_VARIABLES = {
    "l": ("List(Nat)", "[1]", "L"),
    "j": ("Job", "idle", "J"),
    "f": ("Nat -> Nat", "half", "F"),
    "n": ("Nat", "0", "N"),
    "d": ("D", "d0", "D"),
}

# Per sort: forms without holes, forms in which `<X>` stands for a term of sort X, and risky ones.
_FORMS = {
    "B": (
        ["true", "(n == 1)", "is_idle(j)", "(l == [])", "(d != d1)"],
        [
            *("(<N> < <N>)", "(<N> == <N>)", "(<N> in <L>)", "(<J> == <J>)", "(<L> != <L>)"),
            *("(<B> && <B>)", "(<B> || <B>)", "(<B> => <B>)", "!<B>", "(<D> == <D>)"),
            *("(<N> in {<N>, 2})", "(exists x: Nat . x < #l && l . x == <N>)", "(<N> <= <N>)"),
        ],
        ["flag", "(l . 1 == l . n)", "(<N> == head(l))"],
    ),
    "N": (
        ["0", "1", "2", "n", "#l"],
        ["((<N> + 1) mod 3)", "if(<B>, <N>, <N>)", "if(<B>, n, n)", "(x whr x = <N> end)"],
        ["head(<L>)", "(<L> . <N>)", "<F>(<N>)", "tries(<J>)", "first(<L>)", "Int2Nat(n - 1)"],
    ),
    "D": (["d0", "d1", "d"], ["if(<B>, <D>, <D>)"], ["owner(<J>)", "db"]),
    "J": (["idle", "j"], ["job(<D>, <N>)", "if(<B>, <J>, <J>)"], ["job(owner(j), 0)"]),
    "L": (
        ["l", "tail([0])", "[n]"],
        ["if(#l < 2, l <| <N>, [])", "[<N>, <N>]", "if(<B>, <L>, <L>)"],
        ["tail(<L>)", "(<N> |> rest)"],
    ),
    "F": (["f"], ["<F>[<N> -> <N>]"], ["f[n -> f(n)]", "f[1 -> f(1)]", "f[2 -> f(<N>)]"]),
}


def random_term(chance, sort, depth):
    simple, compound, risky = _FORMS[sort]
    roll = chance.random() if depth > 0 else 1
    text = chance.choice(risky if roll < 0.25 else compound if roll < 0.85 else simple)
    for hole in _FORMS:
        first, *pieces = text.split(f"<{hole}>")
        text = first + "".join(random_term(chance, hole, depth - 1) + rest for rest in pieces)
    return text


def _model(chance):
    summands = []
    for _ in range(chance.randint(2, 4)):
        changed = chance.sample(list(_VARIABLES), chance.randint(1, 2))
        updates = ", ".join(f"{v} = {random_term(chance, _VARIABLES[v][2], 2)}" for v in changed)
        action = chance.choice(["give(<N>)", "tick", "tick", "show(<L>)"])
        for hole in "NL":
            action = action.replace(f"<{hole}>", random_term(chance, hole, 1))
        guard = random_term(chance, "B", chance.randint(0, 2))
        summands.append(f"{guard} -> {action} . Store({updates})")
    summands.append("look(l, j, f, n, d) . Store()")
    parameters = ", ".join(f"{name}: {sort}" for name, (sort, _, _) in _VARIABLES.items())
    initial = ", ".join(value for _, value, _ in _VARIABLES.values())
    # Without an equation, `db` keeps all values of its sort out of cells.
    data = _DATA.format(chance.choice([" db: D;", " db: D; eqn db = head([]);"]))
    return (
        f"{data}proc Store({parameters}) = {' + '.join(summands)};\n"
        f"proc Client(m: Nat) = {chance.choice(_CLIENTS)};\n"
        "init allow({pass, show, tick, look}, comm({ask | give -> pass},"
        f" Store({initial}) || Client(0)));\n"
    )


def random_partial(seed, max_transitions=600):
    """A model's text, and its state space; None for that if a reachable step needs a value.

    Few such models get far without an error, so most that fail are passed over.
    """
    chance = random.Random(seed)
    may_fail = chance.random() < 0.3
    while True:
        text = _model(chance)
        try:
            space = explicit(network_of(text), max_transitions)
        except TooLarge:
            continue
        except EvaluationError:
            if may_fail:
                return text, None
        else:
            if len(space.states) >= 6:
                return text, space

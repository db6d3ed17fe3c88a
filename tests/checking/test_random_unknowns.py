"""A verdict on a model with constants that lack equations holds whatever values they are given."""

import random
from contextlib import suppress

import pytest

from wms_symbolic import InputError, loads

DATA = """sort K = struct k1 | k2?is2 | k3; S = struct box(key: K, size: Nat) | none;
    map db: K; z: Nat; flag: Bool; rest: List(K); rank: K -> Nat;
    eqn rank(k1) = 0; rank(k2) = 1; rank(k3) = 1;
    act s, r, c, a: K; b: Nat; p: List(K); q: S; t: Set(K); bad;"""

VALUES = {"db": "k1 k2 k3", "z": "0 1 2", "flag": "true false", "rest": "[] [k1] [k2,k3]"}

# Per sort: forms without holes, then forms in which `<X>` stands for a term of sort X.
FORMS = {
    "K": ("k1 k2 k3 db x", ["if(<B>, <K>, <K>)", "key(box(<K>, <N>))", "head(<K> |> <L>)"]),
    "N": ("0 1 z", ["rank(<K>)", "rank[<K> -> <N>](<K>)", "count(<K>, {<K>: 1, <K>: 2})"]),
    "L": ("[k1] [db] rest", ["(<K> |> <L>)", "(<L> ++ <L>)", "[<K>, <K>]"]),
    "S": ("none box(db,0)", ["box(<K>, <N>)"]),
    "T": ("{k1} {db}", ["{<K>, <K>}", "(<T> + <T>)", "(<T> - <T>)", "(<T> * <T>)"]),
    "B": (
        "true true flag",
        [
            *[f"(<{sort}> {sign} <{sort}>)" for sort in "KNLST" for sign in ("==", "!=", "<=")],
            *("(<K> in <L>)", "(<K> in <T>)", "is2(<K>)", "(<B> || <B>)", "(<B> && <B>)"),
            *("(exists y: K. y == <K> && y != <K>)", "(forall y: K. y in <T> => y < <K>)"),
        ],
    ),
}
ACTIONS = ("a(<K>)", "b(<N>)", "p(<L>)", "q(<S>)", "t(<T>)")
SUMMANDS = (
    *[f"{action} . P(<K>)" for action in (*ACTIONS, "s(<K>)", "r(<K>)")],
    "<B> -> bad . P(x)",
    "(sum y: K. r(y) . P(y))",
    "(sum y: K. (y in <T>) -> s(y) . P(<K>))",
)
FORMULAS = (
    *("<true* . bad>true", "[true*]<true>true", "<true* . c(<K>)>true"),
    *[f"[true* . {action}]false" for action in ACTIONS],
    *[f"<!{action} . {action}>true" for action in ACTIONS],
    *("forall x: K. [true* . a(x)]val(<B>)", "exists x: K. <true* . p(<L>) . a(x)>true"),
    *(
        "exists n: Nat. val(n != <N>) && <true* . b(n)>true",
        "forall n: Nat. [true* . b(n)]<b(n)>true",
    ),
    "exists l: List(K). <true* . p(l)>val(l != <L>)",
)


def filled(chance, text, depth):
    for sort, (simple, compound) in FORMS.items():
        first, *pieces = text.split(f"<{sort}>")
        for piece in pieces:
            form = chance.choice(compound if chance.random() < depth / 3 else simple.split())
            first += filled(chance, form, depth - 1) + piece
        text = first
    return text


def verdicts(text, formulas, constants):
    found = {}
    with suppress(InputError):
        space = loads(text, constants=constants).explore()
        for formula in formulas:
            with suppress(InputError):
                found[formula] = space.check(formula).holds
    return found


@pytest.mark.parametrize("seed", range(10))
def test_no_verdict_depends_on_a_guess(seed):
    chance, claimed = random.Random(seed), {}
    while not claimed:
        bodies = [filled(chance, " + ".join(chance.sample(SUMMANDS, 3)), 2) for _ in "PQ"]
        text = f"""{DATA} map x: K; eqn x = k3;
            proc P(x: K) = {bodies[0]}; Q(x: K) = {bodies[1].replace("P(", "Q(")};
            init allow({{c, a, b, p, q, t, bad}}, comm({{s | r -> c}}, P(k1) || Q(k2)));"""
        formulas = [filled(chance, formula, 1) for formula in chance.sample(FORMULAS, 8)]
        claimed = verdicts(text, formulas, {})
    for _ in range(3):
        constants = {name: chance.choice(values.split()) for name, values in VALUES.items()}
        assert verdicts(text, claimed, constants) == claimed, (text, constants)

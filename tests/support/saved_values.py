"""Small models whose states hold each kind of value, with their numbers of states by arithmetic."""


def counting(sort, first, step, declarations=""):
    """Five states, which differ in `n`. `x` is shown, so it stays live."""
    return (
        f"{declarations}\nact a: {sort};\n"
        f"proc P(n: Nat, x: {sort}) = (n < 4) -> a(x) . P(n + 1, {step});\n"
        f"init P(0, {first});\n"
    )


def cycling(sort, first, second, declarations=""):
    """Two states, but more if a value that was loaded differs from one that is computed anew."""
    return (
        f"{declarations}\nact a, b: {sort};\n"
        f"proc P(x: {sort}) = a(x) . P({first}) + b(x) . P({second});\n"
        f"init P({first});\n"
    )


_TREE = "sort T = struct leaf | node(left: T, Int, right: T);"
_MIXED = "sort M = struct none | some(Bool, Nat);"
_COLOUR = "sort C = struct red | green | blue;"
_PARTIAL = "map f: Nat -> Nat; var n: Nat; eqn f(0) = 7;"

VALUES = {
    "reals": (counting("Real", "1", "x / 3 - 1"), 5),
    "big numbers": (counting("Int", "2", "-exp(x, 20)"), 5),
    "trees": (counting("T", "leaf", "node(x, -n, x)", _TREE), 5),
    "lists": (counting("List(M)", "[]", "some(n == 1, n) |> x <| none", _MIXED), 5),
    "finite sets": (counting("FSet(Nat)", "{}", "x + {n * n}"), 5),
    "bags": (counting("Bag(Bool)", "{:}", "x + {n < 3: 2}"), 5),
    "updates": (counting("Nat -> Nat", "lambda k: Nat . k + 1", "x[n -> 9]"), 5),
    "nested functions": (
        counting("Nat -> Nat", "lambda k: Nat . k", "lambda k: Nat . x(k) + n"),
        5,
    ),
    "tables": (cycling("C -> Nat", "lambda c: C . 0", "(lambda c: C . 0)[red -> 2]", _COLOUR), 2),
    "two arguments": (
        cycling(
            "Nat # Bool -> Nat",
            "lambda k: Nat, p: Bool . k",
            "lambda k: Nat, p: Bool . if(p, k, 1)",
        ),
        2,
    ),
    "bodies": (
        cycling(
            "M -> Bool",
            "lambda m: M . exists k: Nat . k < 3 && m == some(true, k)",
            "lambda m: M . ((q || m == none) whr q = m == some(false, 2) end)",
            _MIXED,
        ),
        2,
    ),
    "named maps": (cycling("Nat -> Nat", "f", "lambda k: Nat . f(k + 1)", _PARTIAL), 2),
    "patterns on functions": (
        cycling(
            "Nat -> Nat",
            "add(1)",
            "add(2)",
            "map add: Nat -> Nat -> Nat; step: (Nat -> Nat) -> Nat;\n"
            "var i, j: Nat; eqn add(i)(j) = i + j; step(add(i)) = i;",
        ),
        2,
    ),
    "complements": (cycling("Set(C)", "!{red}", "{green, blue}", _COLOUR), 2),
    "cofinite sets": (cycling("Set(Nat)", "!{1}", "!{2, 3}"), 2),
    "infinite sets": (
        cycling("Set(Nat)", "{k: Nat | k mod 2 == 0}", "{k: Nat | k mod 3 == 0} + {1}"),
        2,
    ),
    "infinite bags": (cycling("Bag(Nat)", "{k: Nat | k + 1}", "{k: Nat | 2}"), 2),
    "opaque terms": (cycling("D", "d", "g(d, 2)", "sort D; map d: D; g: D # Nat -> D;"), 2),
    "stuck terms": (cycling("C", "red", "head([])", _COLOUR), 2),
}

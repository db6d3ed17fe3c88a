"""The functions of mCRL2's rewriter that `lpspp` prints, such as `@monus`, in the user's language.

mCRL2 cannot read them back, but they stand in the text of many a binary `.lps` file. That text
also has one of our own: `@declared(f: Nat -> Bool)` is the `f` of just that sort.
"""

from collections.abc import Mapping

from wms_symbolic.language.syntax.untyped import Syntax

# The parameters, of one or more argument lists, and the meaning. Where calls nest, as in the last
# argument of `fset_cons`, the meaning mentions that argument only once.
MEANINGS = {
    "equals_zero": ("n", "n == 0"),
    "not_equals_zero": ("n", "n != 0"),
    "equals_one": ("n", "n == 1"),
    "succ_nat": ("n", "succ(n)"),
    "succ_pos": ("n", "succ(n)"),
    "natpred": ("n", "max(0, n - 1)"),
    "pospred": ("n", "max(1, n - 1)"),
    "monus": ("m n", "max(0, m - n)"),
    "is_odd": ("n", "n mod 2 == 1"),
    "div2": ("n", "n div 2"),
    "cDub": ("c n", "2 * n + if(c, 1, 0)"),
    "redfrac": ("m n", "m / n"),
    "redfracwhr": ("d q r", "q + r / d"),
    "swap_zero": ("m n", "if(n == 0, m, if(n == m, 0, n))"),
    "fset_cons": ("e s", "{e} + s"),
    "fset_insert": ("e s", "{e} + s"),
    "fset_cinsert": ("e c s", "if(c, {e}, {}) + s"),
    "fbag_cons": ("e n b", "{e: n} + b"),
    "fbag_insert": ("e n b", "{e: n} + b"),
    "fbag_cinsert": ("e n b", "{e: n} + b"),
    "setfset": ("s", "s"),
    "bagfbag": ("b", "b"),
    "fset2fbag": ("s", "Set2Bag(s)"),
    "fbag2fset": ("b", "Bag2Set(b)"),
    "false_": ("x", "false"),
    "true_": ("x", "true"),
    "zero_": ("x", "0"),
    "one_": ("x", "1"),
    "not_": ("f x", "!f(x)"),
    "and_": ("f g x", "f(x) && g(x)"),
    "or_": ("f g x", "f(x) || g(x)"),
    "add_": ("f g x", "f(x) + g(x)"),
    "min_": ("f g x", "min(f(x), g(x))"),
    "monus_": ("f g x", "max(0, f(x) - g(x))"),
    "Nat2Bool_": ("f x", "f(x) != 0"),
    "Bool2Nat_": ("f x", "if(f(x), 1, 0)"),
}


def filled(template: Syntax, arguments: Mapping[str, Syntax], offset: int) -> Syntax:
    """The parsed meaning of a function, for one call of it."""
    kind, _, text, parts = template
    if kind == "name":
        return arguments[text]
    if kind == "apply" and parts[0][2] not in arguments:
        # As an operation, a predefined function cannot be hidden by a variable of its name.
        kind, text, parts = "operation", parts[0][2], parts[1:]
    return kind, offset, text, tuple([filled(part, arguments, offset) for part in parts])

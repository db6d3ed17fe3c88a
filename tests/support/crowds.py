"""Random recursions through `||`, each with the `init` that a modeller would write out instead."""

import random
from typing import NamedTuple

HEAD = """\
act work, rest, give, take, pass: Nat; quit;
map size: Nat; even: Nat -> Bool; upto: Nat -> List(Nat);
var k: Nat;
eqn size = {size}; even(k) = k mod 2 == 0;
    upto(k) = if(k == 0, [], upto(Int2Nat(k - 1)) <| k);
proc Loop(n: Nat) = work(n) . Loop(n);
     Once(n: Nat) = work(n) . rest(n);
     Cell(n: Nat) = take(n) . give(n + 1) . Cell(n) + (n == 1) -> give(2) . quit;
     Pair(n: Nat) = Loop(n) || hide({{rest}}, Once(n));
"""

# Each as an operand of `||` over `$`, and as it is written out for an odd and an even number.
MEMBERS = [
    *[(text,) * 3 for text in ("Loop($)", "Once($)", "Cell($)", "Pair($)", "work($)")],
    ("work($) . Loop($)",) * 3,
    ("(sum n: Bool . n -> rest(1) . quit <> quit . quit)",) * 3,
    ("(even($) -> Loop($) <> Once($))", "Once($)", "Loop($)"),
    ("(even($) -> Cell($))", "delta", "Cell($)"),
    ("(even($) -> (Once($) || Loop($)) <> Cell($))", "Cell($)", "(Once($) || Loop($))"),
]
OPERATORS = [
    *["{}"] * 5,
    "hide({{rest}}, {})",
    "block({{rest}}, {})",
    "rename({{rest -> work}}, {})",
    "comm({{give | take -> pass}}, {})",
    "allow({{work, rest, give, take, pass, quit}}, comm({{give | take -> pass}}, {}))",
]
TOP = "allow({{work, rest, pass, quit}}, comm({{give | take -> pass}}, {}))"


class Crowd(NamedTuple):
    recursive: str
    written: str


def crowd(seed):
    draw = random.Random(seed)
    shape = draw.choice(SHAPES)
    general, odd, even = draw.choice(MEMBERS)
    size = draw.randint(shape.least, 2 if "Pair" in general else 3)
    around, is_mirrored = draw.choice(OPERATORS), draw.random() < 0.5

    def join(one, other):
        return around.format(f"({other} || {one})" if is_mirrored else f"({one} || {other})")

    def member(number):
        if isinstance(number, str):
            # The sum's own `n` hides the parameter, and has no `$`.
            return general.replace("$", number)
        return (odd if number % 2 else even).replace("$", str(number))

    equations, start, written = shape.texts(member, join, size)
    head = HEAD.format(size=size)
    return Crowd(
        f"{head}{equations}\ninit {TOP.format(start)};\n", f"{head}init {TOP.format(written)};\n"
    )


def _chain(member, join, numbers, last):
    for number in reversed(numbers):
        last = join(member(number), last)
    return last


_LESS = "Int2Nat(n - 1)"


def _down(member, join, size):
    body = f"(n == 1) -> {member('1')} <> {join(member('n'), f'R({_LESS})')}"
    written = _chain(member, join, range(size, 1, -1), member(1))
    return f"R(n: Nat) = {body};", "R(size)", written


def _up(member, join, size):
    body = f"(n < last) -> {join(member('n'), 'R(n = n + 1)')} <> {member('n')}"
    written = _chain(member, join, range(1, size), member(size))
    return f"R(n, last: Nat) = {body};", "R(1, size)", written


def _choice(member, join, size):
    body = f"(n == 1) -> {member('1')} + (n > 1) -> {join(member('n'), f'R({_LESS})')} + delta"
    written = _chain(member, join, range(size, 1, -1), member(1)) if size else "delta"
    return f"R(n: Nat) = {body};", "R(size)", written


def _without_else(member, join, size):
    body = f"(n > 0) -> {join(member('n'), f'R({_LESS})')}"
    return f"R(n: Nat) = {body};", "R(size)", _chain(member, join, range(size, 0, -1), "delta")


def _condition_inside(member, join, size):
    body = join(member("n"), f"((n > 1) -> R({_LESS}))")
    return f"R(n: Nat) = {body};", "R(size)", _chain(member, join, range(size, 0, -1), "delta")


def _listed(member, join, size):
    body = f"(l == []) -> delta <> {join(member('head(l)'), 'R(tail(l))')}"
    written = _chain(member, join, range(1, size + 1), "delta")
    return f"R(l: List(Nat)) = {body};", "R(upto(size))", written


def _halving(member, join, size):
    def written(low, high):
        middle = (low + high) // 2
        return member(low) if low == high else join(written(low, middle), written(middle + 1, high))

    halves = join("R(n, (n + m) div 2)", "R((n + m) div 2 + 1, m)")
    return f"R(n, m: Nat) = (n == m) -> {member('n')} <> {halves};", "R(1, size)", written(1, size)


def _mutual(member, join, size):
    equations = f"R(n: Nat) = (n == 1) -> {member('1')} <> More(n);"
    equations += f"More(n: Nat) = {join(member('n'), 'Less()')}; Less(n: Nat) = R({_LESS});"
    return equations, "R(size)", _chain(member, join, range(size, 1, -1), member(1))


def _nested(member, join, size):
    equations = f"Sites(n: Nat) = (n > 0) -> (R(2 * n, n) || Sites({_LESS}));"
    equations += f"R(n, m: Nat) = (m == 1) -> {member('n')} <> "
    equations += f"{join(member('n'), f'R({_LESS}, Int2Nat(m - 1))')};"
    sites = [join(member(4), member(3)), member(2), "delta"]
    return equations, "Sites(min(size, 2))", " || ".join(sites[2 - min(size, 2) :])


def _switch(member, join, size):
    both = join(member(1), member(2))
    return "", f"(size > 1) -> {both} <> {member(1)}", both if size > 1 else member(1)


class _Shape(NamedTuple):
    texts: object
    least: int


SHAPES = [
    *[_Shape(texts, 1) for texts in (_down, _up, _condition_inside, _halving, _mutual)],
    *[_Shape(texts, 0) for texts in (_choice, _without_else, _listed, _nested, _switch)],
]

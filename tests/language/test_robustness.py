import random
import re
import subprocess
import sys

import pytest

from tests.language.samples import DEPOT, DEPOT_FORMULA, formula, model, term
from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_property
from wms_symbolic.language.syntax.diagnostics import NESTING
from wms_symbolic.language.trees.printing import term_text
from wms_symbolic.language.trees.terms import Literal
from wms_symbolic.language.trees.traversal import children
from wms_symbolic.recursion import deep_recursion

LONG = 3 * NESTING


def literals(tree):
    if isinstance(tree, Literal):
        return [tree.value]
    return [value for part in children(tree) for value in literals(part)]


@pytest.mark.parametrize(
    "pattern", ["# + 0", "# * 0", "# |> [0]", "[#] ++ [0]", "(# > n) && (0 > n)", "[] <| #"]
)
def test_long_chains_stay_shallow_and_in_order(pattern):
    numbers = list(range(1, LONG))
    if pattern.startswith("[]"):
        text = "[]" + "".join(f" <| {number}" for number in numbers) + " <| 0"
    else:
        link, last = re.fullmatch(r"(.* (?:[+*&|][+&>]?) )(.*)", pattern).groups()
        text = "".join(link.replace("#", str(number)) for number in numbers) + last
    assert literals(term(text)) == [*numbers, 0]


def test_regrouping_keeps_the_value_of_mixed_signs():
    generator = random.Random(1)
    pairs = [(generator.choice([1, 1, 1, -1]), number) for number in range(1, 150)]
    text = "0" + "".join(f" {'+' if sign > 0 else '-'} {number}" for sign, number in pairs)

    def value(tree):
        if isinstance(tree, Literal):
            return tree.value
        left, right = map(value, tree.arguments)
        return left + right if tree.operator == "+" else left - right

    assert value(term(text)) == sum(sign * number for sign, number in pairs)


@pytest.mark.parametrize("operator", ["+", ".", "||"])
def test_long_process_chains_are_flat(operator):
    assert len(model(f"init {operator.join(['tau'] * LONG)};").initial.parts) == LONG


@deep_recursion
def test_a_term_at_the_limit_can_be_hashed_compared_and_printed():
    text = "f(" * (NESTING - 1) + "1" + ")" * (NESTING - 1)
    assert len({term(text), term(text), term(text.replace("1", "2"))}) == 2
    assert term_text(term(text)) == text


def test_hashing_and_comparing_do_not_recurse_through_c():
    """On a stack this small they would overflow, on any version of Python."""
    script = """
import sys, threading
from wms_symbolic.language.trees.terms import *
def tower(sort=NAT, term=TRUE):
    for _ in range(5000):
        sort = Arrow((Container("List", sort),), NAT)
        term = Builtin("!", (Apply(term, (), NAT),), NAT)
        term = Where((), (), Binder("set", (), term, NAT), NAT)
    return sort, term
towers = [tower(), tower(), tower(BOOL), tower(term=FALSE)]
sys.setrecursionlimit(100_000)
threading.stack_size(256 << 10)
threading.Thread(target=lambda: print(len(set(towers)), towers[0] == towers[2])).start()
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert run.stdout == "3 False\n"


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (term, "(" * LONG + "1" + ")" * LONG),
        (term, "f" + "[1 -> 1]" * LONG),
        (term, "b => " * LONG + "b"),
        (model, "init " + "true -> " * LONG + "tau;"),
        (model, "map m: " + "List(" * LONG + "Nat" + ")" * LONG + "; init tau;"),
        (formula, "[a]" * LONG + "true"),
        (formula, "[" + "!" * LONG + "a]true"),
    ],
    ids=range(7),
)
def test_nesting_beyond_the_limit_is_refused(read, text):
    with pytest.raises(InputError, match=f"more than {NESTING} levels"):
        read(text)


def test_huge_numbers_and_sorts_are_refused():
    with pytest.raises(InputError, match="digits"):
        term("9" * 5000)
    with pytest.raises(InputError, match="100 arrows in a row"):
        model(f"map m: {'Nat -> ' * 101}Nat; init tau;")
    doubling = "".join(f"A{n + 1} = A{n} -> A{n};" for n in range(80))
    with pytest.raises(InputError, match="aliases written out"):
        model(f"sort A0 = Nat; {doubling} init tau;")


@deep_recursion
def test_nested_overloads_are_not_tried_in_every_combination():
    calls = "h(" * 200 + "0" + ")" * 200
    declared = "map h: Nat -> Nat; h: Int -> Bool; h: Int -> Nat; h: List(Nat) -> Nat;"
    specification = model(f"{declared} act a: Bool; init a({calls});")
    assert term_text(specification.initial.actions[0].arguments[0]) == calls


def test_endless_recursion_is_an_input_error_even_through_c():
    script = """
from wms_symbolic.errors import InputError
from wms_symbolic.recursion import deep_recursion
def endless(n): return tuple(map(endless, [n]))
try:
    deep_recursion(endless)(0)
except InputError as error:
    print(error)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=60)
    assert "nested too deeply" in run.stdout


def mutants(text, count):
    generator = random.Random(0)
    tokens = re.findall(r"\w+|->|<>|[|&=!<>]+|\S", text)
    for _ in range(count):
        mutant = list(tokens)
        for _ in range(generator.randint(1, 2)):
            place = generator.randrange(len(mutant))
            inserted = generator.choices(tokens, k=generator.randint(0, 1))
            mutant[place : place + generator.choice([0, 1, 1, 1, 3, 999])] = inserted
            mutant = mutant or [";"]
        yield " ".join(mutant)


@pytest.mark.parametrize("text", [DEPOT, DEPOT_FORMULA], ids=["model", "formula"])
def test_a_mutant_is_read_or_refused_with_a_position(text):
    specification = model(DEPOT)
    refused = 0
    for mutant in mutants(text, 1000):
        try:
            model(mutant) if text is DEPOT else read_property(Source("f", mutant), specification)
        except InputError as error:
            assert 0 <= error.at.offset <= len(mutant), mutant
            refused += 1
    assert 500 < refused < 1000

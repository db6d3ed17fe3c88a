"""Texts that use most of the language, and short ways to read them."""

import pytest

from wms_symbolic.errors import InputError, Source
from wms_symbolic.language.reading import read_model, read_property, read_term

DATA = """
sort Colour = struct red | mix(first: Colour, second: Colour)?is_mix;
map p: Pos; n: Nat; i: Int; r: Real; b, c, d: Bool;
    l: List(Nat); ll: List(List(Nat)); s: Set(Nat); fs: FSet(Nat); g: Bag(Nat); fg: FBag(Nat);
    f: Nat -> Nat; twice: (Nat -> Int) -> Nat;
    of: Pos -> Colour; of: Nat -> Nat; of: Int -> Colour; of: Int -> Nat; of: Colour -> Bool;
    size: List(Nat) -> Nat; size: Set(Nat) -> Nat;
"""

DEPOT = """
sort Parcel = struct letter | box(weight: Pos, fragile: Bool)?is_box;
     Shelf = List(Parcel);
     Dock;
cons north, south: Dock;
map  room: Pos;
     load: Shelf -> Nat;
     busy: Dock -> Bool;
var  x: Parcel; xs: Shelf;
eqn  room = 2;
     load([]) = 0;
     is_box(x) -> load(x |> xs) = weight(x) + load(xs);
     !is_box(x) -> load(x |> xs) = rest whr rest = load(xs) end;
     busy = (lambda d: Dock. false)[north -> true];
glob spare: Nat;
act  drop, take, moved: Parcel;
     count_is: Nat # Set(Dock);
     rest_a_bit, noise;
proc Store(shelf: Shelf, seen: FBag(Bool)) =
       sum q: Parcel. (#shelf < room && exists k: Nat. k < 3) -> take(q) . Store(shelf = shelf <| q)
     + (shelf != []) -> count_is(load(shelf) mod 4, { d: Dock | busy(d) })
                      . Store(tail(shelf), seen + {true: 1})
                     <> rest_a_bit | tau . Store();
     Van = drop(if(busy(south), letter, box(exp(2, 1), true))) . (noise . Van + delta@0);
init hide({noise}, allow({moved, count_is, noise | moved},
       comm({drop | take -> moved}, rename({rest_a_bit -> noise}, Store([], {:})) || Van)));
"""

DEPOT_FORMULA = """
map heavy: Parcel -> Bool;
var q: Parcel;
eqn heavy(q) = is_box(q) && weight(q) > 1;
form nu X(k: Nat = 0). [true* . (exists q: Parcel. moved(q) && val(heavy(q)))+] X(min(k + 1, 3))
  && (forall q: Parcel. <!moved(q) + tau>(mu Y. val(k < 2) => [noise | moved(letter)]Y));
"""


def model(text, **constants):
    return read_model(Source("model", text), constants)


def term(text, expected=None):
    specification = model(f"{DATA} sort Expected = {expected or 'Bool'}; init delta;")
    sort = specification.data.aliases["Expected"] if expected else None
    return read_term(Source("term", text), specification, {}, sort)


def formula(text, model_text="act a, b, c; v: Nat; map x: Bool; init delta;"):
    return read_property(Source("formula", text), model(model_text)).formula


def error_of(read, text):
    """The error for `text`, which must be at the place that `^` marks."""
    with pytest.raises(InputError) as caught:
        read(text.replace("^", ""))
    assert caught.value.at.offset == text.index("^"), str(caught.value)
    return caught.value

"""A door that lets in one of two guests at a time, with properties of every kind."""

DOOR = """\
map top: Nat; eqn top = 2;
act open, push, enter, shut, pull, leave: Nat;
    full;
proc Door(visits: Nat) = sum g: Nat . (g < 2) -> open(g) . shut(g) . Door(min(visits + 1, top))
                       + (visits > top) -> full . Door();
     Ann = push(0) . pull(0) . Ann;
     Bob = push(1) . pull(1) . Bob;
init allow({enter, leave, full}, comm({open | push -> enter, shut | pull -> leave},
       Door(0) || Ann || Bob));
"""
# Ann can enter only while Bob is out, so weak fairness does not help her.
STARVES = "fair weak; G F {enter(0)}"
SERVED = "fair strong; G F {enter(0)}"
FEW_VISITS = "Door.visits < 2"  # fails after two visits, which take four steps
ONE_INSIDE = "Ann@Ann || Bob@Bob"
NO_VALUE = "[true, true] . Door.visits"  # has none after two visits

FILES = {
    "door.mcrl2": DOOR,
    "live.mcf": "[true*]<true>true\n",
    "starves.ltl": f"% expect: fails\n{STARVES}\n",
    "served.ltl": f"{SERVED}\n",
}


def write_files(folder):
    for name, text in FILES.items():
        (folder / name).write_text(text)

"""In `post` and `pre`, an action's name without arguments stands for that action with any."""

import pytest

from wms_symbolic import InputError, load

LINE = """
act go: Nat; go: Bool; stop; turn: Nat # Bool;
proc P(k: Nat) = (k == 0) -> go(7) . P(1) + (k == 1) -> go(true) . P(2) + (k == 2) -> stop . P(3)
               + (k == 3) -> turn(1, false) . P(4) + (k == 4) -> go(2)|stop . P(5);
init P(0);
"""


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "line.mcrl2"
    path.write_text(LINE)
    return load(path).explore()


@pytest.mark.parametrize(
    ("action", "sources", "length"),
    [
        ("go", [0, 1], 1),
        ("!go", [2, 3, 4], 1),
        ("go || turn", [0, 1, 3], 1),
        ("go && !go(7)", [1], 1),
        ("!(turn || stop)", [0, 1, 4], 1),
        ("go|stop", [4], 1),
        ("go . stop", [1], 2),
    ],
)
def test_bare_names(space, action, sources, length):
    states = space.states
    assert space.pre(states, action) == states.where(f"k in {sources}")
    assert space.post(states, action) == states.where(f"k in {[k + length for k in sources]}")


def test_an_unknown_name_is_an_error(space):
    with pytest.raises(InputError, match="no action `og`"):
        space.post(space.states, "!og")

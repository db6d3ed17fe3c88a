"""The text that mCRL2 gets means what -D means to us."""

import pytest

from tests.support.command import tool
from wms_symbolic import loads
from wms_symbolic.batch.comparing.written_constants import text_with
from wms_symbolic.errors import Source

PROCESS = "act a; proc P(i: Nat) = (i < {}) -> a . P(i + 1); init P(0); % no line end"
CASES = [
    ("map n: Nat; eqn n = 1;", "n", {"n": "3"}),
    ("map n, m: Nat; eqn m = 1; n = % old; value\n 9;", "n + m", {"n": "2 % new"}),
    ("map n, m: Nat; eqn n = 7; m = 8;", "n + m", {"n": "m + 1", "m": "1"}),
    ("map n: Nat; on: Bool; eqn on = true; on -> n = 1; !on -> n = 2;", "n", {"n": "3"}),
    ("map n: Nat;", "n", {"n": "3"}),
    ("map n: Nat; var x: Nat; var y: Bool; eqn n = 1;", "n", {"n": "3"}),
    ("map n: Nat; n: Bool -> Nat; var b: Bool; eqn n(b) = 1; n = 9;", "n + n(true)", {"n": "2"}),
    ("map f: Nat -> Nat; var x: Nat; eqn f(x) = 9;", "f(1)", {"f": "lambda y: Nat . y + 2"}),
]


@pytest.mark.parametrize(("data", "bound", "constants"), CASES)
def test_constants_are_written_into_the_text(data, bound, constants, tmp_path):
    model = f"{data}\n{PROCESS.format(bound)}"
    text = text_with(Source("model", model), constants)
    assert text.index("act a") == model.index("act a")
    assert loads(text).explore().count() == loads(model, constants).explore().count() == 4
    (tmp_path / "m.mcrl2").write_text(text)
    tool("mcrl22lps", tmp_path / "m.mcrl2", tmp_path / "m.lps")
    assert "number of states = 4 " in tool("lpsreach", tmp_path / "m.lps")

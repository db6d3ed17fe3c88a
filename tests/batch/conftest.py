import shutil

import pytest

from tests.support.tools import MCRL2, install_recorded


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The temporary folder of the commands that a test starts. Their cache is the test's too."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "scratch"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "scratch"


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    """The only folder on PATH, whose tools say what mCRL2's did."""
    install_recorded(tmp_path / "bin")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


@pytest.fixture(params=["real", "recorded"])
def mcrl2(request):
    if request.param == "recorded":
        request.getfixturevalue("recorded")
    elif not all(map(shutil.which, MCRL2)):
        pytest.skip("mCRL2 is not on PATH")

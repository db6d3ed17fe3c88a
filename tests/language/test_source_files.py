import io
import shutil
import subprocess

import pytest

from wms_symbolic.errors import InputError
from wms_symbolic.language.reading import read_model, read_source
from wms_symbolic.language.syntax.diagnostics import FILE_BYTES


@pytest.fixture
def path(tmp_path):
    return tmp_path / "depot.mcrl2"


def test_a_mark_windows_line_ends_and_any_comment_are_read(path):
    path.write_bytes(b"\xef\xbb\xbf% caf\xe9 \xe2\x82\xac\r\nact\ta;\r\ninit b;\r\n")
    with pytest.raises(InputError, match=r"depot\.mcrl2:3:6: error: unknown action"):
        read_model(read_source(path))


def test_a_dash_is_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"init tau;")))
    assert read_source("-") == ("<stdin>", "init tau;")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_encoding_is_named(path, encoding):
    path.write_text("init tau;", encoding=encoding)
    with pytest.raises(InputError, match="UTF-16"):
        read_source(path)


def test_a_missing_file_suggests_its_neighbour(path):
    path.touch()
    with pytest.raises(InputError, match=r"no such file\n.*did you mean `depot\.mcrl2`"):
        read_source(path.with_suffix(".mcrl"))


def test_a_directory_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot read"):
        read_source(tmp_path)


def test_a_file_beyond_the_limit_is_refused(path):
    with open(path, "wb") as file:
        file.truncate(FILE_BYTES + 1)
    with pytest.raises(InputError, match="larger than the limit"):
        read_source(path)


def test_a_binary_file_is_named(path, monkeypatch):
    path.write_bytes(b"\x89PNG\0\0\0")
    with pytest.raises(InputError, match="binary file"):
        read_source(path)
    path.write_bytes(b"\x00\x8b\xaf\x83\x08")
    monkeypatch.setenv("PATH", str(path.parent))
    with pytest.raises(InputError, match="needs lpspp"):
        read_source(path)


@pytest.mark.skipif(not shutil.which("lpspp"), reason="mCRL2 is not on PATH")
def test_a_linear_process_is_read_through_lpspp(path):
    text = b"act tick; proc Clock = tick . Clock; init Clock;"
    path.write_bytes(subprocess.check_output(["mcrl22lps"], input=text, timeout=30))
    assert [action.name for action in read_model(read_source(path)).actions] == ["tick"]
    path.write_bytes(path.read_bytes()[:40])
    with pytest.raises(InputError, match="lpspp cannot read it"):
        read_source(path)

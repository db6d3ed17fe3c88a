"""An output appears whole, keeps its mode, and replaces nothing but an earlier one of its kind."""

import io
import os
import shutil

import pytest

from tests.support.command import QUEUE
from wms_symbolic import InputError, loads
from wms_symbolic.reports.files.file_kinds import trace_kind
from wms_symbolic.reports.files.outputs import Outputs

TRACE = trace_kind(["old", "new"])


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mask = os.umask(0o022)
    yield
    os.umask(mask)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "f").write_text("old")
    return tmp_path / "f"


def write(path, chunks=("new",), inputs=()):
    Outputs(inputs).claim(path, TRACE).write(chunks)


def test_a_file_is_untouched_if_making_its_text_fails(file):
    def chunks():
        yield "half"
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(file, chunks())
    assert [each.read_text() for each in file.parent.iterdir()] == ["old"]


def test_a_link_is_written_through(tmp_path):
    (tmp_path / "link").symlink_to("target")
    write("link")
    assert (tmp_path / "target").read_text() == "new"
    assert os.stat("target").st_mode & 0o777 == 0o644


@pytest.mark.parametrize("name", ["f", "./f", "folder/../f", "soft", "hard", "loop/f"])
def test_an_input_or_another_output_is_known_by_any_name(name, file):
    os.mkdir("folder")
    os.symlink("f", "soft")
    os.symlink(".", "loop")
    os.link("f", "hard")
    for output, given in (name, file), (file, name):
        with pytest.raises(InputError, match="it is also the input"):
            write(output, inputs=[given])
    outputs = Outputs()
    outputs.claim(file, TRACE)
    with pytest.raises(InputError, match="it is also the output"):
        outputs.claim(name, TRACE)
    assert file.read_text() == "old"


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o755])
def test_the_mode_is_kept_and_never_exceeded(mode, file, monkeypatch):
    def copy(source, target):
        seen.append(os.fstat(target.fileno()).st_mode & 0o777)
        target.write(source.read())

    seen = []
    monkeypatch.setattr(shutil, "copyfileobj", copy)
    file.chmod(mode)
    os.utime(file, (0, 0))
    write(file)
    assert (file.read_text(), file.stat().st_mode & 0o777, seen) == ("new", mode, [0o600])
    assert file.stat().st_mtime > 0


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")
def test_the_owner_is_kept(file):
    os.chown(file, 1234, 5678)
    write(file)
    assert (file.stat().st_uid, file.stat().st_gid) == (1234, 5678)


def test_a_read_only_file_is_not_replaced(file, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)  # root may write a file of any mode
    with pytest.raises(InputError, match="read-only"):
        write(file)


def test_what_came_during_the_work_is_not_replaced(file):
    output = Outputs().claim(file, TRACE)
    file.write_text("my notes")
    with pytest.raises(InputError, match="is not a plain trace"):
        output.write(["new"])
    assert file.read_text() == "my notes"


@pytest.mark.parametrize(
    ("text", "is_trace"),
    [
        ("tau\r\na|b'\r\n\r\n", True),
        ("put([1, 2], {a: 1})|get(lambda x: Nat. x)|c\nTerminate\n", True),
        ("old\ntau\n\nnew\n", True),
        ("TODO\n", False),
        ("old\nTODO\n", False),
        ("true\n", False),
        ("a\n% here it goes wrong\nb\n", False),
        ("init(a);", False),
        ("old -> new\n", False),
        ("f(1) -> f(2)\n", False),
        ("\0\x8b\xaf", False),
    ],
)
def test_a_trace_has_only_labels(text, is_trace):
    assert TRACE.recognises(io.BytesIO(text.encode())) == is_trace


def test_each_python_call_replaces_its_own_kind_and_no_other(tmp_path):
    space = loads(QUEUE).explore()
    life = space.lifecycle("Queue.n")
    writers = [
        (space.export, ".aut"),
        (space.export, ".dot"),
        (space.deadlock_trace().save, ".trc"),
    ]
    endings = [".mmd", ".dot", ".html"] + [".svg"] * bool(shutil.which("dot"))
    writers += [(life.save, ending) for ending in endings]
    texts = [QUEUE, "<!DOCTYPE html>\n<p>mine", "digraph g { a -> b }", "flowchart TD\n  a --> b"]
    texts.append('<svg xmlns="http://www.w3.org/2000/svg"></svg>')
    own = []
    for number, (save, ending) in enumerate(writers):
        path = tmp_path / f"{number}{ending}"
        path.touch()
        save(path)
        save(path)
        own.append(path.read_text())
    for (save, ending), mine in zip(writers, own, strict=True):
        for text in {*texts, *own} - {mine}:
            (path := tmp_path / f"other{ending}").write_text(text)
            with pytest.raises(InputError, match="it exists, and is not"):
                save(path)
            assert path.read_text() == text


def test_a_list_of_words_is_a_trace_only_if_the_model_has_those_actions(file):
    model = loads("act a, b; init a + b;")
    file.write_text("b\nTerminate\n")
    model.check("[a]false").evidence.save(file)
    assert file.read_text() == "a\n"
    file.write_text("TODO\n")
    with pytest.raises(InputError, match="is not a plain trace of this model"):
        model.check("[a]false").evidence.save(file)


def test_a_lifecycle_does_not_replace_its_table(tmp_path):
    (tmp_path / "none.mmd").touch()
    life = loads(QUEUE).explore().lifecycle("Queue.n", "none.mmd")
    os.chdir("..")
    for result in life, life.traces["0", "1"]:
        with pytest.raises(InputError, match="it is also the input"):
            result.save(tmp_path / "none.mmd")


def test_a_replayed_prefix_does_not_replace_its_trace(file):
    file.write_text("tau\nfinish(7)\n")
    with pytest.raises(InputError, match="it is also the input"):
        loads(QUEUE).replay(file).trace.save(file)


def test_the_name_of_a_folder_does_not_become_a_file():
    with pytest.raises(InputError, match="names a folder"):
        write("new/")
    assert not os.path.exists("new")

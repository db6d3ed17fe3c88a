"""Which files load, which are refused, and which are replaced."""

import builtins
import copy
import json
import random
import zipfile
from contextlib import suppress
from hashlib import sha256

import pytest

from tests.support.command import ENGINES, QUEUE, ROOT, switches
from tests.support.modes import MODES
from tests.support.networks import explicit
from tests.support.saved_values import VALUES
from tests.support.tuning import tune
from wms_symbolic import InputError, StateSpace, loads
from wms_symbolic.reports.files import space_files
from wms_symbolic.symbolic.saving.archives import DESCRIPTION, Archive, packed
from wms_symbolic.symbolic.saving.file_format import file_bytes

SAMPLES = ROOT / "tests" / "saving" / "samples"


def members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, content, description):
    """With a digest that is right."""
    content = content | {DESCRIPTION: json.dumps(description).encode()}
    path.write_bytes(packed({name: [member] for name, member in content.items()}))


def refusal(model, path):
    with pytest.raises(InputError) as raised:
        StateSpace(model, load=path)
    return raised.value.message


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", sorted(sample.name for sample in SAMPLES.glob("*.wms")))
def test_a_file_of_an_earlier_release_opens_whole(name, engine):
    """These files are never written again. If one fails, the reader needs a conversion."""
    content = members(SAMPLES / name)
    description = json.loads(content[DESCRIPTION])
    model = loads(content["model.mcrl2"].decode(), description["constants"])
    space = StateSpace(model, engine=engine, load=SAMPLES / name)
    assert (space.count(), space.complete) == (description["states"], "part" not in name)
    expected = explicit(model.network)
    assert (space.transitions(), space.count()) == (len(expected.transitions), len(expected.states))
    assert set(space.system.states(space.system.reached)) == set(expected.states)


def test_the_samples_have_every_kind_of_cell_and_of_value():
    descriptions = [json.loads(members(sample)[DESCRIPTION]) for sample in SAMPLES.glob("*.wms")]
    cells = {c["holds"] for d in descriptions for c in d.get("diagram", {}).get("cells", ())}
    assert cells == {"whole", "number", "list", "struct", "function", "set", "bag"}
    page = (ROOT / "docs" / "saving.md").read_text(encoding="utf-8")
    kinds = {entry[0] for d in descriptions for entry in d["values"] if isinstance(entry, list)}
    assert kinds == {piece.partition('"')[0] for piece in page.split('`["')[1:]}


@pytest.mark.parametrize("strategy", ["explicit", "bfs"])
def test_no_byte_can_be_changed_or_cut_off(path, strategy):
    model = loads(QUEUE)
    model.explore(strategy=strategy).save(path)
    whole = path.read_bytes()
    for at in [*range(0, len(whole), 29), *range(len(whole) - 100, len(whole), 7)]:
        flipped = whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]
        for content in whole[:at], flipped, whole + whole[at:][:9]:
            path.write_bytes(content)
            assert refusal(model, path).startswith("cannot load")


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


@pytest.mark.parametrize(
    ("kind", "mode"), [("updates", "listed"), ("bags", "cells"), ("lists", "binary")]
)
def test_a_wrong_description_with_a_right_digest_is_refused_or_harmless(
    monkeypatch, path, kind, mode
):
    tune(monkeypatch, **MODES[mode])
    text, count = VALUES[kind]
    model, chance = loads(text), random.Random(kind + mode)
    model.explore().save(path)
    content = members(path)
    right = json.loads(content[DESCRIPTION])
    refused = 0
    for *way, last in chance.sample(list(paths_in(right))[1:], 40):
        holder = wrong = copy.deepcopy(right)
        for key in way:
            holder = holder[key]
        holder[last] = chance.choice([None, -1, 10**30, "__import__('os')", [], {}, [[1]], 1.5])
        repack(path, content, wrong)
        try:
            assert StateSpace(model, load=path).count() == count
        except InputError:
            refused += 1
    assert refused >= 20


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"\n2 ", b"\n3 "),
        (b" -1\n", b" -99\n"),
        (b" -1\n", b" 1\n"),
        (b".end\n", b""),
        (b".mode A", b".mode B"),
    ],
)
def test_a_wrong_diagram_with_a_right_digest_is_refused(path, old, new):
    model = loads(QUEUE)
    model.explore(strategy="bfs").save(path)
    content = members(path)
    content["states.dddmp"] = content["states.dddmp"].replace(old, new, 1)
    repack(path, content, json.loads(content[DESCRIPTION]))
    assert "diagram" in refusal(model, path)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_libraries_own_readers_take_the_diagram(path, tmp_path, engine):
    loads(QUEUE, {"size": 5}).explore(strategy="bfs").save(path)
    content, diagram = members(path), tmp_path / "states.dddmp"
    diagram.write_bytes(content[diagram.name])
    bits = sum(len(c["bits"]) for c in json.loads(content[DESCRIPTION])["diagram"]["cells"])
    if engine == "oxidd":
        from oxidd.bcdd import BCDDManager
        from oxidd.util import DDDMPFile

        manager = BCDDManager(1 << 10, 1 << 10, 1)
        manager.add_vars(bits)
        with DDDMPFile(diagram) as file:
            assert manager.import_dddmp(file)[0].sat_count(bits) == 11
    else:
        import dd.cudd

        manager = dd.cudd.BDD()
        manager.declare(*[f"b{bit}" for bit in range(bits)])
        assert manager.load(str(diagram))[0].count(bits) == 11


@pytest.mark.parametrize("strategy", ["explicit", "bfs"])
@pytest.mark.parametrize(("text", "count"), [("init delta;", 1), (switches(3), 8)])
def test_constant_functions_and_unexplored_spaces_come_back(path, text, count, strategy):
    model = loads(text)
    assert StateSpace(model, strategy=strategy).save(path).states == 1
    model.explore(strategy=strategy, load=path).save(path)
    space = StateSpace(model, load=path)
    assert (space.complete, space.count(), len(list(space.states))) == (True, count, count)


def test_comments_layout_and_a_given_default_make_no_other_model(path):
    loads(QUEUE).explore().save(path)
    moved = "% né\n\n" + QUEUE.replace(" . ", "\n\t. ").replace("\n", " % x\r\n")
    for model in loads(moved), loads(QUEUE, {"size": 2}), loads(moved, {"size": "(2)"}):
        space = StateSpace(model, load=path)
        assert (space.complete, space.count(), len(space.deadlock_trace())) == (True, 5, 4)


def test_another_model_other_constants_other_agents_and_a_newer_format_are_refused(path):
    model = loads(QUEUE)
    model.explore().save(path)
    assert "another model" in refusal(loads(QUEUE.replace("n + 1", "n + 2")), path)
    assert "no -D, and this run has -D size=3" in refusal(loads(QUEUE, {"size": 3}), path)
    content = members(path)
    description = json.loads(content[DESCRIPTION])
    description["agents"][1]["points"].reverse()
    repack(path, content, description)
    assert "other agents" in refusal(model, path)
    repack(path, content, description | {"version": 2})
    assert "version 2 of the format" in refusal(model, path)
    with pytest.raises(InputError, match="cannot replace"):
        model.explore().save(path)


def test_a_file_with_more_of_the_same_space_is_kept(path):
    model = loads(switches(8))
    model.explore().save(path)
    before = path.read_bytes()
    assert StateSpace(model).save(path) == (str(path), 256, True, True, None)
    assert path.read_bytes() == before
    path.write_bytes(before[:-1])
    assert StateSpace(model).save(path) == (str(path), 1, False, False, None)
    assert not StateSpace(loads(QUEUE)).save(path).kept


def test_a_costly_space_of_other_constants_is_moved_and_a_cheap_one_replaced(monkeypatch, path):
    loads(QUEUE).explore().save(path)
    assert loads(QUEUE, {"size": 3}).explore().save(path).moved is None
    before, moved = path.read_bytes(), path.with_name("space.old-1.wms")
    monkeypatch.setattr(space_files, "TUNING", space_files.TUNING._replace(save_work=1))
    space = loads(QUEUE).explore()
    assert f"is now {moved}" in str(space.save(path))
    assert space.save(path).moved is None
    assert (moved.read_bytes(), StateSpace(space.model, load=path).count()) == (before, 5)


def test_a_file_has_the_work_of_all_runs_and_that_on_data(path):
    text = "act a; proc P(k: Nat) = (exists n: Nat . n < 9999 && n * n == k) -> a . P(k + 1);"
    loads(text := f"{text} init P(0);").explore().save(path)
    work = json.loads(members(path)[DESCRIPTION])["work"]
    StateSpace(loads(text), load=path).save(path)
    assert json.loads(members(path)[DESCRIPTION])["work"] >= work > 1000


def test_what_another_run_saves_meanwhile_is_kept(monkeypatch, path):
    def slowly(*given):
        monkeypatch.setattr(space_files, "file_bytes", file_bytes)
        loads(QUEUE).explore().save(path)
        return file_bytes(*given)

    monkeypatch.setattr(space_files, "file_bytes", slowly)
    assert StateSpace(loads(QUEUE)).save(path).kept


def test_a_member_that_unpacks_to_far_more_than_it_holds_is_refused(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = b"sha256:" + bytes(64)
        archive.writestr(DESCRIPTION, bytes(1 << 22))
    start = path.read_bytes()[:-64]
    path.write_bytes(start + sha256(start).hexdigest().encode())
    assert "far more than it holds" in refusal(loads(QUEUE), path)
    assert len(Archive(packed({"zeros": [bytes(1 << 24)]})).read("zeros")) == 1 << 24


@pytest.mark.parametrize("name", ["bodies", "named-maps", "opaque-terms", "stuck-terms"])
def test_no_text_of_a_file_is_compiled(monkeypatch, path, name):
    def watched(source, *given, **options):
        assert "planted" not in str(source)
        return original(source, *given, **options)

    original, content = compile, members(SAMPLES / f"v1-listed-{name}.wms")
    monkeypatch.setattr(builtins, "compile", watched)
    description = json.loads(content[DESCRIPTION]) | {"complete": False}
    description["listing"]["expanded"] = 0
    for entry in [entry for entry in description["values"] if isinstance(entry, list)]:
        for at in [at for at, part in enumerate(entry) if at and isinstance(part, str)]:
            entry[at], text = "planted", entry[at]
            repack(path, content, description)
            entry[at] = text
            with suppress(InputError):
                StateSpace(loads(content["model.mcrl2"].decode()), load=path).explore(work=10_000)


def test_a_file_of_another_kind_is_neither_read_nor_replaced(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("thesis.tex", "...")
    model, before = loads(QUEUE), path.read_bytes()
    assert "does not start like a saved state space" in refusal(model, path)
    assert "no such file" in refusal(model, path.with_name("none"))
    with pytest.raises(InputError, match="is not a saved state space"):
        model.explore().save(path)
    assert path.read_bytes() == before
    with pytest.raises(InputError, match="standard output"):
        model.explore().save("-")

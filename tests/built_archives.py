"""The archives in dist/ hold the right files, and work outside the checkout.

`make dist` builds them and runs this. It installs from the package index, so `make test` leaves it
out.
"""

import subprocess
import venv
import zipfile

from tests.support.command import ROOT
from tests.support.manual import Command, blocks, commands, run_script
from wms_symbolic import __version__

NAME = f"wms_symbolic-{__version__}"
WHEEL, SOURCE = ROOT / "dist" / f"{NAME}-py3-none-any.whl", ROOT / "dist" / f"{NAME}.tar.gz"
# The README's examples read no file of the package that is not Python. A web page does.
WEB_PAGE = Command(
    "wms-symbolic check -q examples/wmagent/wmagent.mcrl2 -f true --html page.html", "true: holds\n"
)


def test_the_wheel_has_the_whole_package_and_nothing_else():
    files = [file for file in (ROOT / "wms_symbolic").rglob("*") if file.is_file()]
    package = {file.relative_to(ROOT).as_posix() for file in files if file.suffix != ".pyc"}
    with zipfile.ZipFile(WHEEL) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == package


def test_the_wheel_runs_the_readme_on_the_examples_of_the_source_archive(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    venv.create(tmp_path / "venv", with_pip=True)
    programs = tmp_path / "venv" / "bin"
    subprocess.run([programs / "pip", "install", "--quiet", WHEEL], check=True)
    assert (programs / "wms-symbolic").exists()

    subprocess.run(["tar", "xzf", SOURCE, f"{NAME}/examples"], cwd=tmp_path, check=True)
    shown = [block for block in blocks(ROOT / "README.md") if block["kind"] == "console"]
    script = [command for block in shown for command in commands(block)]
    assert script
    run_script([*script, WEB_PAGE], tmp_path / NAME, programs)

PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DIRAC := examples/dirac

.PHONY: demo examples test dist bench bytecode clean

# The property fails, and that is the point: so exit code 1, and no other, is success here.
demo: $(VENV)/.installed bytecode
	$(BIN)/wms-symbolic reach $(DIRAC)/wms.mcrl2
	$(BIN)/wms-symbolic check $(DIRAC)/wms.mcrl2 $(DIRAC)/properties/no-zombie-jobs.mcf; test $$? -eq 1

# Works out every table and picture of docs/dirac.md and docs/wmagent.md again; fails if one differs.
# Options go in STUDIES, as in `make examples STUDIES="--only dirac --quick"`.
examples: $(VENV)/.installed bytecode
	$(BIN)/python -m examples.studies $(STUDIES)

test: $(VENV)/.installed-dev bytecode
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

# Builds the source archive and, from that, the wheel. Then tries them as a user would.
dist: $(VENV)/.installed-dev
	rm -rf dist
	$(BIN)/python -m build
	$(BIN)/pytest tests/built_archives.py

# Needs mCRL2 on PATH. Parts and options go in BENCH, as in `make bench BENCH="examples --cut-off 5"`.
bench: $(VENV)/.installed-dev
	$(BIN)/python -m benchmarks $(BENCH)

# Where Python is told to write no bytecode, compiling would be most of each short run.
bytecode: $(VENV)/.installed
	$(BIN)/python -m compileall -q wms_symbolic

clean:
	rm -rf $(VENV) build dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@

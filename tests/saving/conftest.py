"""What the tests of saved spaces share."""

import gc

import pytest


@pytest.fixture(autouse=True)
def _no_collections(monkeypatch):
    monkeypatch.setattr(gc, "collect", lambda *_: 0)  # it walks all of pytest's objects


@pytest.fixture
def path(tmp_path):
    return tmp_path / "space.wms"

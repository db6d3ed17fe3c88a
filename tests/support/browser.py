"""Lays pages out in Chromium, and tells what `measure.js` finds. Skips the test without it."""

import html
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest


def in_browser(pages, windows):
    """For each page, its facts by window: a width, and "light" or "dark". Each is in a frame."""
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    if browser is None:
        pytest.skip("chromium is not on PATH")
    frames = [
        f'<iframe style="width:{width}px;height:800px;border:0;color-scheme:{scheme}"'
        f' srcdoc="{html.escape(page.read_text(encoding="utf-8"))}"></iframe>'
        for page in pages
        for width, scheme in windows
    ]
    script = Path(__file__).with_name("measure.js").read_text(encoding="utf-8")
    host = pages[0].with_name("measured.html")
    text = f'<!DOCTYPE html><meta charset="utf-8"><script>{script}</script>{"".join(frames)}'
    host.write_text(text, encoding="utf-8")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync --hide-scrollbars --dump-dom"
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags += " --no-sandbox"
    command = [browser, *flags.split(), f"--user-data-dir={host.parent / 'profile'}", host.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    body = done.stdout.rpartition("<body>")[2].partition("</body>")[0]
    facts = iter(json.loads(html.unescape(body)))
    return [{window: next(facts) for window in windows} for _ in pages]

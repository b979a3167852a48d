import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

import lacis
from lacis.plots.gallery import Plot, gallery_of
from lacis_cli import demo, output
from tests.plots.examples import AWKWARD

FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync"
# Added to a report, this leaves in the page what the browser made of it.
PROBE = """<script>onload = () => {
  const all = selector => [...document.querySelectorAll(selector)];
  document.body.textContent = JSON.stringify({
    scripts: document.scripts.length, ran: "x" in window, fetched: performance.getEntriesByType("resource").length,
    images: all("img").map(image => [image.alt, image.naturalWidth > 0 && image.src.startsWith("data:")]),
    cells: all("td").map(cell => cell.textContent), summary: all("pre")[0].textContent,
    last: all("section").pop().lastChild.textContent, overflows: document.documentElement.scrollWidth > innerWidth,
  });
}</script>"""


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
@pytest.mark.parametrize("name", ["club", "web"])
def test_a_browser_shows_every_picture_and_names_as_text(request, name, tmp_path):
    result = request.getfixturevalue(name)
    page = result.report(tmp_path / "report.html")
    page.write_bytes(page.read_bytes() + PROBE.encode())
    flags = [*FLAGS.split(), *["--no-sandbox"] * (os.geteuid() == 0), f"--user-data-dir={tmp_path / 'profile'}"]
    ran = subprocess.run(["chromium", *flags, "--dump-dom", page.as_uri()], capture_output=True, text=True, timeout=120)
    seen = json.loads(unescape(re.search(r"<body>(.*)</body>", ran.stdout, re.DOTALL)[1]))
    assert (seen["scripts"], seen["ran"], seen["fetched"], seen["overflows"]) == (1, False, 0, False)
    assert seen["images"] == [[picture, True] for picture in gallery_of(result).pictures]
    assert set(AWKWARD) <= set(seen["cells"])
    assert (seen["summary"], seen["last"]) == (result.summary(), result.methods())


def test_a_notebook_gets_the_summary_as_text_and_the_overview(web):
    html = web._repr_html_()
    assert re.findall(r"<(\w+)", html) == ["div", "pre", "figure", "img", "figcaption"]
    assert web.summary() in unescape(html)


def test_a_picture_that_fails_leaves_the_rest_of_the_report(web, tmp_path, monkeypatch):
    monkeypatch.setattr(Plot, "png", lambda *_: 1 / 0)
    page = unescape(web.report(tmp_path / "report.html").read_text())
    assert "could not be drawn: ZeroDivisionError" in page
    assert web.methods() in page


@pytest.fixture
def undrawn(web, monkeypatch):
    monkeypatch.setattr("lacis.plots.report._figure", lambda *_: "")
    return web


def test_a_report_overwrites_nothing(undrawn, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    for attempt in (lambda: undrawn.report(tmp_path / "report.html"), lambda: undrawn.save(tmp_path)):
        with pytest.raises(lacis.InputError, match="overwrites nothing"):
            attempt()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_command_line_draws_only_the_first_few_of_many_results(undrawn, tmp_path, capsys):
    for name in "abcdefg":
        output.show(undrawn, tmp_path / name, False, name)
    assert "report(file) draws its report" in capsys.readouterr().err
    output.show(undrawn, tmp_path / "single", False)
    assert {path.parent.name for path in tmp_path.glob("*/report.html")} == {*"abcde", "single"}


def test_the_demo_replaces_only_its_own_reports(undrawn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = demo._report(undrawn, "web")
    assert demo._report(undrawn, "web") == first
    first.write_text("mine")
    assert demo._report(undrawn, "web").name == demo._report(undrawn, "web").name == "web-2.html"
    assert first.read_text() == "mine"

import json
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import networkx as nx
import pandas as pd
import pytest

import lacis
from lacis.errors import InputError, LacisError


@pytest.fixture(scope="module")
def fit():
    return lacis.fit_idtm(nx.path_graph(["=1+1", "@a", "007", "é"]), 1, starts=1, jobs=1)


def test_names_stay_text_in_a_spreadsheet_and_load_unchanged(fit, tmp_path):
    folder = fit.save(tmp_path / "new" / "fit")
    assert set(pd.read_csv(folder / "memberships.csv", dtype=str).node) == {"'=1+1", "'@a", "007", "é"}
    assert json.loads((folder / "result.json").read_text())["log_likelihood"] == fit.log_likelihood
    pd.testing.assert_frame_equal(lacis.load(folder).memberships, fit.memberships, check_exact=True)


@pytest.mark.parametrize("report", [True, False])
def test_a_report_is_saved_unless_declined(fit, tmp_path, report):
    assert (fit.save(tmp_path, report=report) / "report.html").exists() == report


@pytest.mark.parametrize("failure", [MemoryError, KeyboardInterrupt])
def test_a_failure_to_draw_does_not_lose_the_result(fit, tmp_path, monkeypatch, failure):
    monkeypatch.setattr("lacis.plots.report.page", Mock(side_effect=failure))
    with suppress(KeyboardInterrupt):
        fit.save(tmp_path)
    assert lacis.load(tmp_path).log_likelihood == fit.log_likelihood
    assert not (tmp_path / "report.html").exists()


def test_nothing_is_overwritten(fit, tmp_path):
    (tmp_path / "memberships.csv").write_text("mine")
    with pytest.raises(InputError, match="overwrites nothing"):
        fit.save(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(("name", "step"), [("new", "write_bytes"), (".", "replace")])
def test_a_failure_at_the_last_file_leaves_nothing(fit, tmp_path, monkeypatch, name, step):
    real = getattr(Path, step)

    def failing(path, argument):
        if path.name == "result.json":
            raise OSError(28, "No space left on device")
        return real(path, argument)

    monkeypatch.setattr(Path, step, failing)
    with pytest.raises(LacisError, match="No space left"):
        fit.save(tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("result.json", '{"format": 2}', "newer lacis"), ("result.json", "{", "damaged"), ("result.pb", "", "damaged")],
)
def test_a_newer_or_damaged_folder_is_refused(fit, tmp_path, name, content, cause):
    (fit.save(tmp_path, report=False) / name).write_text(content)
    with pytest.raises(InputError, match=f"(by a|is) {cause}"):
        lacis.load(tmp_path)

"""The benchmarks' scores, baseline, time limit and table writer, against values worked out by hand."""

import time
from functools import partial
from math import log

import numpy as np
import pytest
from scipy.optimize import linprog

from benchmarks import scores, tables, timing
from benchmarks.__main__ import PAGE, SECTIONS
from benchmarks.peers import daudin, running

OUTCOMES = np.array([1.0, 0.0, 0.0, 0.0])


def test_log_loss_saved_against_a_constant():
    constant = -(log(0.25) + 3 * log(0.75)) / 4
    assert scores.loss_saved(OUTCOMES, np.full(4, 0.25), 0.25) == pytest.approx(0)
    assert scores.loss_saved(OUTCOMES, np.array([0.9, 0.1, 0.1, 0.1]), 0.25) == pytest.approx(1 + log(0.9) / constant)


def test_shrinkage_rescues_a_false_zero_and_never_costs():
    shrunk = -(log(0.075) + 3 * log(0.925)) / 4
    assert scores.loss_saved_at_best(OUTCOMES, np.zeros(4), 0.25) == pytest.approx(1 - shrunk / 0.5623351)
    assert scores.loss_saved_at_best(OUTCOMES, OUTCOMES, 0.25) == scores.loss_saved(OUTCOMES, OUTCOMES, 0.25)


def test_precision_counts_a_wrong_sign_as_wrong_and_ignores_loops():
    truth, strengths = np.zeros((2, 2, 3, 3))
    truth[0, 0, 1] = truth[1, 2, 0] = 1
    strengths[0, 1, 1], strengths[0, 0, 1], strengths[0, 2, 0], strengths[1, 2, 0] = 4, 3, 2, 1
    assert scores.signed_precision(truth, strengths) == pytest.approx((1 + 2 / 3) / 2)


def test_the_baseline_solves_each_linear_program():
    rng = np.random.default_rng(0)
    z, slopes = rng.dirichlet(np.ones(4), 5), rng.normal(size=(5, 4))
    for row, slope, best in zip(z, slopes, daudin.best_memberships(z, slopes, 0.2), strict=True):
        box = np.c_[row - 0.2, row + 0.2].clip(0, 1)
        assert best == pytest.approx(linprog(-slope, A_eq=np.ones((1, 4)), b_eq=[1], bounds=box).x)


def test_a_table_pads_short_rows_and_escapes_bars():
    assert tables.table(["a", "b"], [["x|y"]]) == "| a | b |\n| --- | --- |\n| x\\|y |  |"


def test_times_and_ratios():
    assert [tables.duration(s) for s in (0.01234, 0.9999, 1234.6)] == ["12.3 ms", "1 s", "1,235 s"]
    assert running.times(3.0, 2.0, 10) == ("3 s", "1.5x")
    assert running.times(timing.over(10), 2.0, 10) == ("over the limit of 10 s", "over 5x")
    assert running.times(9.0, 2.0, 10, unfinished=True) == ("9 s, unfinished", "over 4.5x")
    assert running.times("not installed", 2.0, 10) == ("not installed", "")


def test_rewriting_replaces_one_section_alone():
    page = "a\n<!-- x -->\nold\n<!-- end of x -->\nb\n<!-- y -->\nkept\n<!-- end of y -->\n"
    assert tables.rewritten(page, "x", "new") == page.replace("old", "\nnew\n")
    with pytest.raises(ValueError, match="lacks <!-- z -->"):
        tables.rewritten(page, "z", "new")


@pytest.mark.parametrize("section", SECTIONS)
def test_the_page_has_a_place_for_each_section(section):
    assert "\nNEW\n" in tables.rewritten(PAGE.read_text("utf-8"), section, "NEW")


def test_a_missing_peer_is_reported(tmp_path, monkeypatch):
    monkeypatch.setenv("LACIS_PEERS", str(tmp_path))
    peer = running.Method("peer", "idtm:sparsebm", "sparsebm", "sparsebm")
    assert running.answers(peer, {}, [[{}]]) == ("peer", [[{"seconds": "not installed"}]])


@pytest.mark.slow
def test_a_run_past_its_limit_is_ended_and_reported():
    assert timing.apart(timing.timed, partial(time.sleep, 60), limit=0.05) == timing.over(0.05)

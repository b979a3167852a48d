"""Stochastic EM."""

import numpy as np
import pytest

from lacis import simulate_ldbn
from lacis.jobs.plan import Cursor
from lacis.ldbn.estimation import estimate, first_fit, run
from lacis.ldbn.models.contact import DEPENDENCE
from lacis.ldbn.models.shared import CONSUMER
from tests.ldbn.worlds import problem_of


@pytest.mark.parametrize("seed", range(3))
def test_the_first_step_does_not_depend_on_the_empty_network_that_chains_start_from(seed):
    truth = simulate_ldbn(20, seed=seed)
    problem = problem_of(truth.series, model="contact", levels=truth.levels)
    start = first_fit(problem, 24)
    cursor = Cursor(estimate(problem, start, 1, 3, (0,)))
    while cursor.units:
        cursor.advance([unit.run() for unit in cursor.units])
    settled = problem.model.next_mixture(run(problem, start, problem.species, 10, 60, (1,), frozen=False).usage)
    first, exact = (np.dot(mixture[CONSUMER, 1], DEPENDENCE) for mixture in (cursor.result.mixture, settled))
    assert first == pytest.approx(exact, abs=0.02)

import networkx as nx
import pytest

import lacis
from tests.plots.examples import AWKWARD


@pytest.fixture(scope="session")
def club():
    graph = nx.relabel_nodes(nx.karate_club_graph(), dict(enumerate(AWKWARD)))
    return lacis.fit_idtm(graph, range(2, 4), starts=3, criterion="aic", jobs=1)


@pytest.fixture(scope="session")
def web():
    truth = lacis.simulate_ldbn(8, sites=10, times=25, trophic_levels=3)
    names = dict(zip(truth.levels.index, AWKWARD, strict=False))
    return lacis.learn_ldbn(truth.series.rename(columns=names), levels=truth.levels.rename(names), jobs=1)

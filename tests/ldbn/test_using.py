"""What a learned network can be asked."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

import lacis
from lacis import InputError, learn_ldbn, wire
from lacis.data.survey import Survey
from lacis.ldbn.query import LdbnQuery, answer
from tests.ldbn.worlds import LEVELS, NAMES, WEB, independent, selected, step, world


@pytest.fixture(scope="module")
def series():
    return world("contact", 60, 30)[0]


@pytest.fixture(scope="module")
def network(series):
    return learn_ldbn(series, levels=LEVELS, jobs=1)


def test_a_query_crosses_the_wire_with_its_species_in_any_order(series, network):
    rows = Survey(species=tuple(NAMES[::-1]), values=series[NAMES[::-1]][:5], protected=series.protected[:5])
    found = answer(network.record, wire.from_bytes(LdbnQuery, wire.to_bytes(LdbnQuery(rows=rows))))
    assert wire.from_bytes(type(found), wire.to_bytes(found)).probabilities == pytest.approx(
        network.predict(series[:5])
    )
    with pytest.raises(InputError, match="each row needs 0 or 1"):
        answer(network.record, LdbnQuery(rows=rows.model_copy(update={"protected": None})))
    with pytest.raises(InputError, match="there is no species 'a'"):
        answer(network.record, LdbnQuery(rows=Survey(species=("b",), values=[[1]])))


def test_a_missing_state_is_averaged_over(series, network):
    rows = series.iloc[[0] * 3].assign(b=[0, 1, np.nan], d=1)
    absent, present, unknown = network.predict(rows).d
    assert unknown == pytest.approx(absent + series.b.mean() * (present - absent), abs=0.02)
    assert present > absent + 0.3


def test_an_unseen_site_is_placed_by_its_species():
    slopes = np.tile([2, -2], 6)
    series = independent(0, 40, 12, lambda random: np.linspace(-1.5, 1.5, 40)[:, None, None] * slopes)
    rows = pd.DataFrame([slopes > 0, slopes < 0]).add_prefix("s").astype(int).assign(s0=0, site="new", time=[3, 99])
    wet, dry = learn_ldbn(series, jobs=1).predict(rows).s0
    assert wet > 0.5 > 0.1 > dry


@pytest.mark.parametrize(
    "scenario", [{"protected": True}, {"protected": [True, False] * 3}, {"protected": True, "remove": "b"}]
)
def test_a_scenario_follows_the_true_process(series, network, scenario):
    x, random = np.tile(series[series.time == 29][NAMES], (100, 1)), np.random.default_rng(0)
    kept = np.array(NAMES) != scenario.get("remove")
    for protected in np.broadcast_to(scenario["protected"], 6):
        x = step("contact", x * kept, protected, random)[1] * kept
    last = network.simulate(6, **scenario).query("step == 6")
    assert last.occupancy.to_numpy() == pytest.approx(x.mean(0), abs=0.05)
    assert ((last.low <= x.mean(0)) & (x.mean(0) <= last.high)).sum() >= 5  # of six 90% intervals


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"remove": ["orca"]}, "remove: there is no species 'orca'"),
        ({"protected": [True]}, "protected: must be one value, or one for each of the 10 steps"),
        ({"steps": 0}, "steps: input should be greater than or equal to 1"),
    ],
)
def test_a_bad_scenario_is_refused(network, scenario, message):
    with pytest.raises(InputError) as error:
        network.simulate(**scenario)
    assert str(error.value) == message


@pytest.mark.parametrize("columns", [2, 3])
def test_a_comparison_equals_scikit_learns(network, columns):
    known = [row[:columns] for row in [*WEB[2:], ("a", "b", "-"), ("f", "e", "+")]]
    found = network.compare([*known, ("a", "orca", "+")[:columns]])
    cases = [(i, j, label)[:columns] for i in NAMES for j in NAMES for label in "+-"[: columns - 1] if i != j]
    edges = network.edges.groupby(["source", "target", "label"][:columns])[["probability", "selected"]].sum()
    edges, truth = edges.reindex(cases, fill_value=0), [case in known for case in cases]
    expected = average_precision_score(truth, edges.probability), roc_auc_score(truth, edges.probability)
    assert found.value[["average_precision", "roc_auc"]].tolist() == pytest.approx(expected)
    assert found.value.f1 == pytest.approx(f1_score(truth, edges.selected))
    assert found.chance.average_precision == pytest.approx(7 / len(cases))
    assert found.attrs["rows_left_out"] == 1


def test_exports_hold_the_network(network, tmp_path):
    assert set(network.to_networkx().edges(keys=True)) == selected(network) == set(WEB)
    assert network.to_networkx(0).number_of_edges() == len(network.edges)
    graph = nx.read_graphml(network.to_graphml(tmp_path / "web.graphml"))
    assert set(graph.edges(data="label")) == set(WEB)
    assert dict(graph.nodes(data="level")) == LEVELS
    with pytest.raises(InputError, match="overwrites nothing"):
        network.to_graphml(tmp_path / "web.graphml")


def test_a_saved_network_answers_alike(series, network, tmp_path):
    loaded = lacis.load(network.save(tmp_path / "web"))
    assert loaded.predict(series).equals(network.predict(series))
    assert json.loads(json.dumps(loaded.figures(), allow_nan=False)) == network.figures()
    assert "It was chosen over the logistic model" in loaded.methods()

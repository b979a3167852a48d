"""The main job, from `lacis.Client` to Redis and back."""

import json

import networkx as nx
import pandas as pd
import pytest

import lacis
from lacis import wire
from lacis.errors import CancelledError, NotFoundError
from tests.service.harness import graph, run_lacis, wait_until


def same(served, local):
    return type(served) is type(local) and wire.to_bytes(served.record) == wire.to_bytes(local.record)


def test_karate_reaches_the_known_likelihood(client):
    fit = client.submit_idtm(nx.karate_club_graph(), 2).result(timeout=300)
    assert fit.log_likelihood == pytest.approx(-161.45, abs=0.01)
    assert list(fit.memberships.index) == list(range(34))


def test_a_fit_shared_between_workers_equals_one_process(client):
    large = graph(nodes=600, types=4)
    served = client.submit_idtm(large, 4, starts=40, seed=3).result(timeout=300)
    assert same(served, lacis.fit_idtm(large, 4, starts=40, seed=3, jobs=1))


@pytest.mark.parametrize("options", [{}, {"model": "shared", "method": "restoration"}])
def test_a_network_equals_one_process(client, options):
    truth = lacis.simulate_ldbn(15, sites=5, seed=1)
    served = client.submit_ldbn(truth.series, levels=truth.levels, **options).result(timeout=300)
    assert same(served, lacis.learn_ldbn(truth.series, levels=truth.levels, jobs=1, **options))


def test_watching_shows_progress_up_to_the_end(client):
    seen = list(client.submit_idtm(graph(nodes=800), 3, starts=100).watch())
    fractions = [progress.fraction for progress in seen]
    assert fractions == sorted(fractions)
    assert any(0 < fraction < 1 for fraction in fractions)
    assert (seen[-1].state, seen[-1].fraction) == ("succeeded", 1)


def test_cancel_ends_a_job_and_leaves_a_finished_one(client):
    long = client.submit_idtm(graph(nodes=800), 3, starts=10_000)
    with pytest.raises(TimeoutError, match=long.id):
        long.result(timeout=0.3)
    long.cancel()
    with pytest.raises(CancelledError):
        long.result()
    short = client.submit_idtm(graph(), 2)
    value = short.result(timeout=60).log_likelihood
    short.cancel()
    assert short.result().log_likelihood == value


def test_deleting_frees_what_only_that_job_used(client, running):
    first, second = (client.submit_idtm(graph(nodes=600), 3, starts=starts) for starts in (1, 10_000))
    first.result(timeout=60)
    wait_until(lambda: second.status().fraction > 0)
    second.delete()
    assert len(running.redis.keys("lacis:input:*")) == 1
    first.delete()
    wait_until(lambda: not running.job_keys())
    with pytest.raises(NotFoundError, match=f"there is no job '{first.id}'"):
        first.status()


def test_jobs_are_listed_newest_first_across_pages(client):
    ids = [client.submit_idtm(graph(), 1, seed=seed).id for seed in range(105)]
    assert [job.id for job in client.jobs()] == ids[::-1]


def test_the_command_line_runs_on_a_server(client, running, tmp_path):
    edges, server = tmp_path / "karate.csv", ("--server", running.address)
    nx.to_pandas_edgelist(nx.karate_club_graph()).to_csv(edges, index=False)
    served = run_lacis("idtm", edges, "--types", 2, "--json", *server)
    assert json.loads(served.stdout) == json.loads(run_lacis("idtm", edges, "--types", 2, "--json").stdout)
    job_id = json.loads(run_lacis("jobs", "list", "--json", *server).stdout)["id"]
    assert "succeeded" in run_lacis("jobs", "watch", job_id, *server).stdout
    run_lacis("jobs", "fetch", job_id, "--out", tmp_path / "out", *server)
    assert lacis.load(tmp_path / "out").log_likelihood == pytest.approx(-161.45, abs=0.01)
    assert run_lacis("jobs", "delete", job_id, *server).returncode == 0
    gone = run_lacis("jobs", "show", job_id, *server)
    assert (gone.returncode, gone.stderr) == (2, f"error: name: there is no job '{job_id}'\n")


def test_the_columns_of_an_edge_list_can_be_named(client):
    edges = pd.DataFrame({"eaten": ["a", "a", "b"], "eater": ["b", "c", "c"]})
    options = {"source": "eater", "target": "eaten", "directed": True}
    fits = lacis.fit_idtm(edges, 1, **options), client.submit_idtm(edges, 1, **options).result()
    for fit in (*fits, *client.map_idtm([edges], 1, **options)):
        assert sorted(map(tuple, fit.edges.to_numpy())) == [("b", "a"), ("c", "a"), ("c", "b")]

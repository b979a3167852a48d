"""Batches, large messages, and the asyncio client."""

import asyncio
from itertools import count, islice

import grpc
import networkx as nx
import numpy as np
import pytest
from google.protobuf.json_format import ParseDict

import lacis
from lacis.errors import NotFoundError
from lacis.v1 import service_pb2 as pb
from tests.service.harness import graph, run_lacis, wait_until
from tests.service.test_protocol import idtm, refusal


def batch_request(name, jobs, first_index=0):
    return ParseDict({"batch_id": name, "first_index": first_index, "jobs": jobs}, pb.SubmitBatchRequest())


def places(responses):
    operations = [operation for response in responses for operation in response.operations]
    return [pb.JobStatus.FromString(operation.metadata.value).place.index for operation in operations]


def test_results_come_in_order_and_a_bad_item_fails_alone(client):
    graphs = [graph(seed) for seed in range(60)]
    results = list(client.map_idtm([*graphs[:7], [[0, 1], [1]], *graphs[7:]], 3, starts=2))
    assert isinstance(results.pop(7), lacis.InputError)
    assert [fit.log_likelihood for fit in results] == [lacis.fit_idtm(g, 3, starts=2).log_likelihood for g in graphs]


def test_an_endless_generator_is_read_only_a_window_ahead(client):
    read, small = count(), graph(nodes=10)
    batch = client.map_idtm((small for _ in read), 1)
    assert len(list(islice(batch, 1500))) == 1500
    assert next(read) <= 1500 + 1024
    batch.delete()


def test_a_caller_can_go_away_and_come_back(client, running):
    batch = client.map_idtm([graph(0), "no such file.csv", graph(1)], 2)
    assert list(batch.submit_all()) == [1]
    later = lacis.Client(running.address).batch(batch.id)
    assert {place: fit.types for place, fit in later.results()} == {0: 2, 2: 2}
    later.delete()
    assert not running.job_keys()
    with pytest.raises(NotFoundError):
        later.counts()


def test_deleting_a_batch_ends_its_iterator(client):
    batch = client.map_idtm([graph(nodes=600)] * 3, 3, starts=10_000)
    batch.submit_all()
    batch.delete()
    assert [type(outcome) for outcome in batch] == [NotFoundError] * 3


def test_a_streamed_batch_records_each_place_once_and_can_be_resumed(stub):
    parts = [batch_request("b", [idtm(seed=place) for place in range(at, at + 200)], at) for at in (0, 200, 200)]
    assert stub.SubmitBatchStream(iter([*parts, batch_request("b", [idtm(types=[9])], 400)])).job_count == 401
    stream = stub.WatchBatch(pb.WatchBatchRequest(batch_id="b"))
    first = next(stream)
    stream.cancel()
    rest = list(stub.WatchBatch(pb.WatchBatchRequest(batch_id="b", cursor=first.cursor)))
    assert sorted(places([first, *rest])) == list(range(401))
    errors = [operation.error.message for page in (first, *rest) for operation in page.operations]
    assert set(errors) == {"", "types: 9 types is more than the 4 nodes"}
    assert stub.GetBatch(pb.GetBatchRequest(batch_id="b")).failed_count == 1
    assert refusal(stub.SubmitBatch, batch_request("b", [idtm(seed=7)])).code() == grpc.StatusCode.ALREADY_EXISTS
    stub.DeleteBatch(pb.DeleteBatchRequest(batch_id="b"))


def test_a_rerun_of_the_command_skips_what_is_done(client, running, tmp_path):
    files = [tmp_path / f"{size}.csv" for size in (8, 9, 10)]
    for file in files:
        nx.to_pandas_edgelist(nx.wheel_graph(int(file.stem))).to_csv(file, index=False)
    command = ("idtm", *files, "--types", 2, "--server", running.address)
    first, units = run_lacis(*command), running.counter("units")
    assert first.stdout.count("log-likelihood") == 3
    assert (run_lacis(*command).stdout, running.counter("units")) == (first.stdout, units)
    run_lacis(*command, "--seed", 1)
    assert running.counter("units") > units


def test_an_input_and_a_result_past_the_message_limit_go_in_chunks(client):
    large = nx.relabel_nodes(nx.cycle_graph(200), lambda node: f"{node:0>100000}")  # 20 MB of names
    expected = lacis.fit_idtm(large, 2, starts=1).memberships
    assert client.submit_idtm(large, 2, starts=1).result(timeout=120).memberships.equals(expected)
    small, whole = client.map_idtm([graph(), large], 2, starts=1)
    assert (len(small.memberships), whole.memberships.equals(expected)) == (40, True)


def test_a_job_expires_when_asked(client, running):
    job = client.submit_idtm(graph(), 2, expire_after=0.2)
    wait_until(lambda: not running.job_keys())
    with pytest.raises(NotFoundError):
        job.result()


def test_the_asyncio_client(client, running):
    graphs = [graph(seed) for seed in range(10)]

    async def both_ways():
        async with lacis.AsyncClient(running.address) as served:
            jobs = await asyncio.gather(*(served.submit_idtm(g, 2) for g in graphs))
            single = await asyncio.gather(*(job.result(timeout=60) for job in jobs))
            long = await served.submit_idtm(graph(nodes=600), 3, starts=10_000)
            with pytest.raises(TimeoutError):
                await long.result(timeout=0.1)
            await long.cancel()
            assert [progress.state async for progress in long.watch()] == ["cancelled"]
            return single, [fit async for fit in served.map_idtm(graphs, 2)]

    expected = [lacis.fit_idtm(g, 2).memberships for g in graphs]
    for fits in asyncio.run(both_ways()):
        assert all(np.array_equal(fit.memberships, z) for fit, z in zip(fits, expected, strict=True))

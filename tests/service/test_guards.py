"""Safe defaults, tokens, quotas, and a Redis that is full or unfit."""

import json
import urllib.request
from itertools import count

import grpc
import pytest
from google.protobuf.json_format import ParseDict
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

import lacis
from lacis.errors import InputError, NotFoundError, OverloadedError, UnauthenticatedError, UnavailableError
from lacis.v1.service_pb2 import JobStatus, SubmitJobRequest
from lacis.v1.service_pb2_grpc import LacisServiceStub
from lacis_api.access import Access
from lacis_api.room import Room
from lacis_api.settings import ApiSettings
from lacis_store.connection import Connection
from tests.service.harness import certify, graph, run_lacis, wait_until
from tests.service.test_protocol import idtm, refusal

FIRST, SECOND = "first-0123456789abcdef", "second-0123456789abcdef"


@pytest.fixture
def tokens(tmp_path):
    file = tmp_path / "tokens.toml"
    file.write_text(f'[first]\ntoken = "{FIRST}"\nmax_jobs = 3\n[second]\ntoken = "{SECOND}"\n')
    return file


@pytest.mark.parametrize("host", ["0.0.0.0", "[::]", "lacis.example"])
def test_an_open_address_is_refused_without_tls_and_tokens(host, tokens):
    for protection in ({}, {"tokens": tokens}):
        with pytest.raises(InputError, match="beyond loopback"):
            Access(ApiSettings(listen=f"{host}:50051", **protection))
    assert Access(ApiSettings(listen=f"{host}:50051", allow_insecure=True)).identify({}) == ("", None)


def test_tls(cluster, tokens):
    cert, key = certify(cluster.folder)
    cluster.start_redis().start_api("--tokens", tokens, "--tls-cert", cert, "--tls-key", key)
    assert list(lacis.Client(cluster.address, token=FIRST, tls=cert).jobs()) == []
    with pytest.raises(UnavailableError):
        list(lacis.Client(cluster.address, token=FIRST, patience=0).jobs())


def test_a_token_has_its_own_jobs_inputs_and_quota(cluster, tokens):
    cluster.start_redis().start_api("--tokens", tokens, "--log-format", "json")
    first, second = (lacis.Client(cluster.address, token=token, patience=0) for token in (FIRST, SECOND))
    for token in (None, "wrong"):
        with pytest.raises(UnauthenticatedError):
            list(lacis.Client(cluster.address, token=token).jobs())

    job, batch = first.submit_idtm(graph(), 2, request_id="same"), first.map_idtm([graph()], 2)
    batch.submit_all()
    foreign = second.job(job.id)
    for call in (foreign.status, foreign.result, foreign.cancel, foreign.delete, second.batch(batch.id).delete):
        with pytest.raises(NotFoundError):
            call()
    assert list(second.jobs()) == []
    assert second.submit_idtm(graph(1), 3, request_id="same").id != job.id

    stub = LacisServiceStub(grpc.insecure_channel(cluster.address))

    def submit(token, fields):
        return stub.SubmitJob(ParseDict(fields, SubmitJobRequest()), metadata=[("authorization", f"Bearer {token}")])

    named = {"idtm": {}, "input_id": JobStatus.FromString(submit(FIRST, idtm()).metadata.value).input_id}
    assert refusal(lambda fields: submit(SECOND, fields), named).code() == grpc.StatusCode.NOT_FOUND
    with pytest.raises(OverloadedError, match="this token may have 3 unfinished jobs"):
        first.submit_idtm(graph(), 2)
    assert first.submit_idtm(graph(), 2, request_id="same").id == job.id

    cluster.start_worker()
    patient = lacis.Client(cluster.address, token=FIRST)
    assert [fit.types for fit in patient.map_idtm([graph()] * 30, 2, starts=1)] == [2] * 30
    assert job.id in {json.loads(line).get("job") for line in cluster.log("api").splitlines()}
    assert FIRST not in cluster.log("api")


@pytest.mark.parametrize(
    ("setting", "words"),
    [
        (("maxmemory-policy", "allkeys-lru"), "would evict jobs"),
        (("appendfsync", "everysec"), "could lose accepted jobs"),
    ],
)
def test_the_api_refuses_a_redis_that_could_lose_jobs(cluster, setting, words):
    cluster.start_redis().redis.config_set(*setting)
    api = run_lacis("serve", "--listen", cluster.address, "--redis", cluster.url)
    assert (api.returncode, words in api.stderr) == (1, True)


def test_a_full_redis_refuses_new_jobs_and_finishes_the_others(cluster):
    client = lacis.Client(cluster.start_redis("--maxmemory", "8mb").start_api().address, patience=0)
    jobs = []
    with pytest.raises(OverloadedError):
        jobs.extend(client.submit_idtm(graph(seed, nodes=300), 2, starts=1) for seed in count())
    cluster.start_worker()
    wait_until(lambda: jobs[0].done())
    cluster.redis.config_set("maxmemory", "2mb")  # well past the limit itself
    assert [job.result(timeout=120).types for job in jobs] == [2] * len(jobs)
    for job in jobs:
        job.delete()
    assert (cluster.job_keys(), cluster.redis.info()["evicted_keys"]) == (set(), 0)


def test_there_is_no_room_for_more_than_the_disk_holds(running, tmp_path):
    room = Room(Connection(running.url), ApiSettings(watch_disk=tmp_path, max_queue=5))
    assert (room.for_jobs(1000), room.for_jobs(2**60)) == (5, 0)


def test_health_and_metrics_follow_redis(cluster):
    port = cluster.metrics_port
    client = lacis.Client(cluster.start_redis().start_api("--metrics-port", port).address)
    checks = health_pb2_grpc.HealthStub(grpc.insecure_channel(cluster.address))

    def serving():
        return checks.Check(health_pb2.HealthCheckRequest()).status == health_pb2.HealthCheckResponse.SERVING

    def metrics():
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/metrics") as page:
            families = text_string_to_metric_families(page.read().decode())
        return {sample.name: sample.value for family in families for sample in family.samples}

    jobs = [client.submit_idtm(graph(), 2) for _ in range(3)]
    jobs[0].cancel()
    assert {
        "lacis_queue_depth": 2,
        "lacis_worker_processes": 0,
        "lacis_job_seconds_count": 1,
    }.items() <= metrics().items()
    assert serving()
    cluster.kill("redis")
    wait_until(lambda: not serving())
    assert metrics() == {"lacis_redis_up": 0}
    cluster.start_redis()
    wait_until(serving)

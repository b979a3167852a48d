from pathlib import Path

import grpc
import pytest
from google.longrunning.operations_pb2_grpc import OperationsStub

import lacis
from lacis.v1.service_pb2_grpc import LacisServiceStub
from tests.service.harness import Cluster


@pytest.hookimpl(tryfirst=True)  # before xdist reads the groups
def pytest_collection_modifyitems(items):
    for item in items:
        if Path(__file__).parent in item.path.parents:
            item.add_marker(pytest.mark.slow)
            if {"cluster", "running"} & set(item.fixturenames):  # one cluster at a time: each fills two cores
                item.add_marker(pytest.mark.xdist_group("cluster"))


@pytest.fixture
def cluster(tmp_path):
    """A cluster of the test's own, with nothing started."""
    cluster = Cluster(tmp_path)
    yield cluster
    cluster.stop()


@pytest.fixture(scope="package")
def running(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("service"))
    try:
        yield cluster.start_redis().start_worker().start_api()
    finally:
        cluster.stop()


@pytest.fixture
def client(running):
    """A client of a shared service, which holds no job at the start of a test."""
    with lacis.Client(running.address) as client:
        yield client
        for job in list(client.jobs()):
            client.job(job.id).delete()


@pytest.fixture
def channel(running, client):
    with grpc.insecure_channel(running.address) as channel:
        yield channel


@pytest.fixture
def stub(channel):
    return LacisServiceStub(channel)


@pytest.fixture
def operations(channel):
    return OperationsStub(channel)

"""The API as a client in another language sees it."""

import grpc
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from google.longrunning.operations_pb2 import GetOperationRequest, ListOperationsRequest, WaitOperationRequest
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.json_format import ParseDict
from google.rpc.error_details_pb2 import BadRequest, ErrorInfo
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from grpc_status import rpc_status

from lacis.v1.service_pb2 import JobResult, JobStatus, PredictRequest, SubmitJobRequest

PATH = {"nodes": {"count": 4}, "sources": {"values": [0, 1, 2]}, "targets": {"values": [1, 2, 3]}}
SURVEY = {"species": ["a", "b"], "values": {"shape": [3, 2], "values": [1, 0, 0, 1, 1, 1]}}


def idtm(graph=None, **options):
    return {"idtm": {"graph": PATH | (graph or {}), "options": {"types": [2], "starts": 2, **options}}}


def ldbn(survey=None, **options):
    return {"ldbn": {"survey": SURVEY | (survey or {}), "options": options}}


def refusal(call, request):
    with pytest.raises(grpc.RpcError) as raised:
        call(request)
    return raised.value


def submit(stub, fields):
    return stub.SubmitJob(ParseDict(fields, SubmitJobRequest()))


def result(operations, operation):
    return JobResult.FromString(operations.WaitOperation(WaitOperationRequest(name=operation.name)).response.value)


def test_options_left_out_take_the_defaults_and_not_zeros(stub, operations):
    options = result(operations, submit(stub, ldbn())).ldbn.options
    assert (options.max_parents, options.presolve) == (5, True)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, "job: give either idtm or ldbn"),
        ({"idtm": {}}, "graph: field required"),
        (idtm(types=[5]), "types: 5 types is more than the 4 nodes"),
        (idtm({"targets": {"values": [1, 2]}}), "graph.targets: there are 2 targets for a list of 3 sources"),
        (idtm({"targets": {"values": [1, 2, 4]}}), "graph.targets: node numbers must lie between 0 and 3"),
        (idtm({"nodes": {"count": 10**9}}), "graph.nodes.count: 1,000,000,000 nodes is over this service's limit"),
        (idtm(starts=0), "starts: input should be greater than or equal to 1"),
        (idtm(starts=10**6), "starts: 1,000,000 starts is over this service's limit of 10,000 (--max-starts)"),
        (idtm() | {"deadline": "-1s"}, "deadline: must be between"),
        (ldbn({"values": {"shape": [3, 2], "values": [1, 0, 1]}}), "survey.values: the matrix is ragged"),
        (ldbn({"values": {}}), "survey.values: must have a row per survey"),
        (ldbn({"values": {"shape": [1, 2], "values": [1, 0]}}), "survey.times: there is no transition"),
        (ldbn(levels={"c": 1}), "levels: the survey has no species 'c'"),
        (ldbn(levels={"a": "NaN"}), "levels.a: input should be a finite number"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_queued(stub, running, fields, words):
    error = refusal(stub.SubmitJob, ParseDict(fields, SubmitJobRequest()))
    assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert error.details().startswith(words)
    assert not running.job_keys()


def test_every_fault_is_listed_in_one_bad_request(stub):
    error = refusal(stub.SubmitJob, ParseDict(ldbn(starts=0, max_parents=0), SubmitJobRequest()))
    info, bad, details = ErrorInfo(), BadRequest(), rpc_status.from_call(error).details
    assert details[0].Unpack(info)
    assert details[1].Unpack(bad)
    assert info.reason == "INPUT_ERROR"
    assert {violation.field for violation in bad.field_violations} == {"options.starts", "options.max_parents"}


def test_an_unknown_field_is_refused(stub):
    request = ParseDict(idtm(), SubmitJobRequest())
    request.idtm.options.MergeFromString(b"\xf8\x06\x01")  # field 111
    assert "there is no field number 111" in refusal(stub.SubmitJob, request).details()


def test_an_unknown_job_is_not_found(operations):
    error = refusal(operations.GetOperation, GetOperationRequest(name="operations/nothing"))
    assert (error.code(), error.details()) == (grpc.StatusCode.NOT_FOUND, "name: there is no job 'nothing'")


def test_a_request_id_gives_one_job_and_refuses_other_content(stub, operations):
    first, again = (submit(stub, idtm() | {"request_id": "mine"}) for _ in range(2))
    assert first.name == again.name
    assert len(operations.ListOperations(ListOperationsRequest()).operations) == 1
    other = ParseDict(idtm(seed=1) | {"request_id": "mine"}, SubmitJobRequest())
    assert refusal(stub.SubmitJob, other).code() == grpc.StatusCode.ALREADY_EXISTS


def test_a_later_job_can_name_a_stored_input(stub, operations):
    first = submit(stub, idtm())
    input_id = JobStatus.FromString(first.metadata.value).input_id
    second = submit(stub, {"idtm": {"options": idtm()["idtm"]["options"]}, "input_id": input_id})
    assert result(operations, second) == result(operations, first)


def test_predictions_equal_the_librarys(stub, client):
    def predict(job, fields):
        return stub.Predict(ParseDict({"name": f"operations/{job.id}", **fields}, PredictRequest()))

    job = client.submit_idtm(nx.karate_club_graph(), 2)
    expected, pairs = job.result(timeout=60).predict([(0, 1), (5, 33)]), {"sources": ["0", "5"], "targets": ["1", "33"]}
    assert predict(job, {"idtm": pairs}).idtm.probabilities.values == expected.tolist()
    assert refusal(lambda fields: predict(job, fields), {"ldbn": {}}).details() == "query: this job needs an idtm query"

    series = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (30, 2)), columns=["a", "b"])
    job = client.submit_ldbn(series)
    expected = job.result(timeout=60).predict(pd.DataFrame({"a": [1], "b": [0]}))
    rows = {"species": ["a", "b"], "values": {"shape": [1, 2], "values": [1, 0]}}
    assert predict(job, {"ldbn": {"rows": rows}}).ldbn.probabilities.values == expected.iloc[0].tolist()


def test_health_and_reflection(channel):
    answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service="lacis.v1.LacisService"))
    assert answer.status == health_pb2.HealthCheckResponse.SERVING
    database = ProtoReflectionDescriptorDatabase(channel)
    pool = DescriptorPool(database)
    methods = {method.name for name in database.get_services() for method in pool.FindServiceByName(name).methods}
    assert {"SubmitJob", "WatchJob", "WaitOperation", "Check"} <= methods

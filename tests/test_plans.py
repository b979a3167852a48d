"""Plans, the codec and the wire, apart from any one engine."""

import typing
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lacis import wire
from lacis.arrays import Floats
from lacis.jobs import codec
from lacis.jobs.plan import Cursor, each, gather, one, unit
from lacis.kinds import KINDS
from lacis.records import Record
from lacis.v1 import arrays_pb2
from lacis_worker.packing import packs


@dataclass
class Output:
    values: Floats
    total: float


def summed(values: Floats) -> Output:
    return Output(values, values.sum())


def double(number: int) -> int:
    return 2 * number


def doubling(number, times):
    for _ in range(times):
        number = yield from one(unit(0, double, number))
    return number


def test_gathered_plans_share_rounds_and_keep_their_order():
    cursor, widths = Cursor(gather([doubling(1, 3), each([]), gather([doubling(5, 1), doubling(7, 2)])])), []
    while cursor.units:
        widths.append(len(cursor.units))
        cursor.advance([part.run() for part in cursor.units])
    assert (widths, cursor.result) == ([3, 2, 1], [8, [], [10, 28]])


def test_an_output_comes_back_exact_and_ready_for_a_kernel():
    part = unit(0, summed, np.array([[0.1, -np.inf], [1e-300, 3]]).T)
    back = codec.decode(part, codec.encode(part.run()))
    assert back.values.tolist() == [[0.1, 1e-300], [-np.inf, 3]]
    assert (back.total, back.values.flags.carray) == (-np.inf, True)


@given(st.lists(st.floats(0, 2), min_size=1, max_size=200), st.integers(1, 64))
def test_packs_hold_each_unit_once(seconds, processes):
    assert [index for pack in packs(seconds, processes) for index in pack] == list(range(len(seconds)))


@pytest.mark.parametrize("size", [0, 1, 15, 16, 2047, 2048, 300_000])
def test_arrays_cross_the_wire_as_protobuf_itself_writes_them(size):
    values, message = np.random.default_rng(size).normal(size=(size, 1)), arrays_pb2.Floats()
    wire.fill(message, values)
    assert message == arrays_pb2.Floats(shape=values.shape, values=values.ravel().tolist())
    assert np.array_equal(wire.to_fields(message), values)


@pytest.mark.parametrize(
    ("values", "fields"),
    [
        ([[0, 255]], {"shape": [1, 2], "uint8s": b"\x00\xff"}),
        ([256, 65535], {"uint16s": b"\x00\x01\xff\xff"}),
        ([1, 65536], {"values": [1, 65536]}),
        ([1, -1], {"values": [1, -1]}),
        ([], {}),
    ],
)
def test_integers_take_the_narrowest_field_that_holds_them(values, fields):
    message = arrays_pb2.Ints()
    wire.fill(message, np.array(values, np.int32), narrow=True)
    assert message == arrays_pb2.Ints(**fields)
    assert (wire.to_fields(message).tolist(), wire.to_fields(message).dtype) == (values, np.int32)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"values": [1], "uint8s": b"1"}, "only one of"),
        ({"uint16s": b"11", "uint8s": b"1"}, "only one of"),
        ({"uint16s": b"111"}, "whole values"),
        ({"uint8s": bytes(2**20 + 1)}, "at most 1,048,576"),
        ({"shape": [2, 2], "uint8s": b"111"}, "ragged"),
    ],
)
def test_narrow_integers_that_do_not_add_up_are_refused(fields, words):
    with pytest.raises(ValueError, match=words):
        wire.to_fields(arrays_pb2.Ints(**fields))


def records_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, Record):
        return {annotation}.union(*(records_in(field.annotation) for field in annotation.model_fields.values()))
    return set().union(*map(records_in, typing.get_args(annotation)))


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_records_and_messages_have_the_same_fields(kind):
    for record in set().union(*map(records_in, (kind.job, kind.result, kind.query))):
        assert set(record.model_fields) == set(wire.MESSAGES[record.__name__].fields_by_name), record

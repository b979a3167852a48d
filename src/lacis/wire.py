"""Records to and from the proto messages of the same name, field by field.

A new field therefore needs a line in the model and one in the proto, and nothing here.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import numpy as np
from google.protobuf import message_factory, unknown_fields
from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.message import Message
from pydantic.alias_generators import to_snake

from lacis.errors import InputError
from lacis.records import Record
from lacis.v1 import graph_pb2, idtm_pb2, ldbn_pb2, survey_pb2

R = TypeVar("R", bound=Record)

MESSAGES: dict[str, Descriptor] = {
    name: message
    for module in (graph_pb2, survey_pb2, idtm_pb2, ldbn_pb2)
    for name, message in module.DESCRIPTOR.message_types_by_name.items()
}
_ARRAYS: dict[str, np.dtype[Any]] = {"lacis.v1.Floats": np.dtype("<f8"), "lacis.v1.Ints": np.dtype("<i4")}


def message_class(model: type[Record]) -> Any:
    return message_factory.GetMessageClass(MESSAGES[model.__name__])


def to_message(record: Record) -> Any:
    message = message_class(type(record))()
    fill(message, record)
    return message


def from_message(model: type[R], message: Message) -> R:
    """Validate a message as a record. Fields that were left out take the model's defaults."""
    return model.checked(to_fields(message))


def to_bytes(record: Record) -> bytes:
    return bytes(to_message(record).SerializeToString(deterministic=True))


def from_bytes(model: type[R], data: bytes) -> R:
    return from_message(model, message_class(model).FromString(data))


def fill(message: Any, record: Any) -> None:
    """Copy a record, or an array, into an empty message."""
    message.SetInParent()
    if isinstance(record, np.ndarray):
        _fill_array(message, record)
        return
    for name, write in _writers(message.DESCRIPTOR):
        if (value := getattr(record, name)) is not None:
            write(message, value)


def refuse_unknown(message: Any) -> None:
    """Ignoring a field from a later client would give it an answer to another question."""
    if unknown := unknown_fields.UnknownFieldSet(message):
        raise InputError(message.DESCRIPTOR.name, f"there is no field number {unknown[0].field_number}")


def to_fields(message: Any) -> Any:
    """Return a message as plain Python values and arrays."""
    refuse_unknown(message)
    if message.DESCRIPTOR.full_name in _ARRAYS:
        return _to_array(message)
    fields = {}
    for name, has_presence, read in _readers(message.DESCRIPTOR):
        if not has_presence or message.HasField(name):
            try:
                fields[name] = read(getattr(message, name))
            except ValueError as error:
                below = error.problems if isinstance(error, InputError) else [("", str(error))]
                raise InputError.of([(f"{name}.{field}".rstrip("."), cause) for field, cause in below]) from None
    return fields


@cache
def _writers(descriptor: Descriptor) -> list[tuple[str, Callable[[Any, Any], None]]]:
    return [(field.name, _writer(field)) for field in descriptor.fields]


def _writer(field: FieldDescriptor) -> Callable[[Any, Any], None]:
    name = field.name

    def fill_each(message: Any, items: Any) -> None:
        for item in items:
            fill(getattr(message, name).add(), item)

    if field.enum_type:
        prefix = _enum_prefix(field)
        return lambda message, value: setattr(message, name, prefix + value.upper())
    if not field.message_type:
        if field.is_repeated:
            return lambda message, values: getattr(message, name).extend(values)
        return lambda message, value: setattr(message, name, value)
    if field.message_type.GetOptions().map_entry:
        return lambda message, entries: getattr(message, name).update(entries)
    return fill_each if field.is_repeated else lambda message, value: fill(getattr(message, name), value)


@cache
def _readers(descriptor: Descriptor) -> list[tuple[str, bool, Callable[[Any], Any]]]:
    return [(field.name, field.has_presence, _reader(field)) for field in descriptor.fields]


def _reader(field: FieldDescriptor) -> Callable[[Any], Any]:
    if field.enum_type:
        names = {value.number: value.name.removeprefix(_enum_prefix(field)).lower() for value in field.enum_type.values}
        return lambda number: names.get(number, number)
    if not field.message_type:
        return tuple if field.is_repeated else lambda value: value
    if field.message_type.GetOptions().map_entry:
        return lambda entries: dict(sorted(entries.items()))
    return (lambda items: tuple(map(to_fields, items))) if field.is_repeated else to_fields


def _enum_prefix(field: Any) -> str:
    return f"{to_snake(field.enum_type.name).upper()}_"


# Packed fixed-width values are the array's own bytes, which spares a Python object for each number.


def _fill_array(message: Any, array: np.ndarray[Any, Any]) -> None:
    data = array.astype(_ARRAYS[message.DESCRIPTOR.full_name], copy=False).tobytes()
    header, length = bytearray(b"\x12"), len(data)  # field 2, then its length as a varint
    while length > 0x7F:
        header.append(length & 0x7F | 0x80)
        length >>= 7
    message.MergeFromString(b"".join((header, bytes([length]), data)))
    if array.ndim != 1:
        message.shape.extend(array.shape)


def _to_array(message: Any) -> np.ndarray[Any, Any]:
    dtype, data = _ARRAYS[message.DESCRIPTOR.full_name], message.SerializeToString()
    values = np.frombuffer(data, dtype, offset=len(data) - len(message.values) * dtype.itemsize)
    try:
        return values.reshape(tuple(message.shape) or -1).copy()
    except ValueError:
        raise ValueError(f"the matrix is ragged: {len(values)} values do not fill {list(message.shape)}") from None

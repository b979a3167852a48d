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

from lacis import wire_arrays
from lacis.errors import InputError
from lacis.records import Record
from lacis.v1 import graph_pb2, idtm_pb2, ldbn_pb2, survey_pb2

R = TypeVar("R", bound=Record)

MESSAGES: dict[str, Descriptor] = {
    name: message
    for module in (graph_pb2, survey_pb2, idtm_pb2, ldbn_pb2)
    for name, message in module.DESCRIPTOR.message_types_by_name.items()
}
_Writer = Callable[[Any, Any, bool], None]


def message_class(model: type[Record]) -> Any:
    return message_factory.GetMessageClass(MESSAGES[model.__name__])


def to_message(record: Record, narrow: bool = False) -> Any:
    message = message_class(type(record))()
    fill(message, record, narrow)
    return message


def from_message(model: type[R], message: Message) -> R:
    """Validate a message as a record. Fields that were left out take the model's defaults."""
    return model.checked(to_fields(message))


def to_bytes(record: Record) -> bytes:
    return bytes(to_message(record).SerializeToString(deterministic=True))


def from_bytes(model: type[R], data: bytes) -> R:
    return from_message(model, message_class(model).FromString(data))


def fill(message: Any, record: Any, narrow: bool = False) -> None:
    """Copy a record, or an array, into an empty message. In a request, small integers may be `narrow`."""
    message.SetInParent()
    if isinstance(record, np.ndarray):
        wire_arrays.fill(message, record, narrow)
        return
    for name, write in _writers(message.DESCRIPTOR):
        if (value := getattr(record, name)) is not None:
            write(message, value, narrow)


def refuse_unknown(message: Any) -> None:
    """Ignoring a field from a later client would give it an answer to another question."""
    if unknown := unknown_fields.UnknownFieldSet(message):
        raise InputError(message.DESCRIPTOR.name, f"there is no field number {unknown[0].field_number}")


def to_fields(message: Any) -> Any:
    """Return a message as plain Python values and arrays."""
    refuse_unknown(message)
    if message.DESCRIPTOR.full_name in wire_arrays.TYPES:
        return wire_arrays.read(message)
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
def _writers(descriptor: Descriptor) -> list[tuple[str, _Writer]]:
    return [(field.name, _writer(field)) for field in descriptor.fields]


def _writer(field: FieldDescriptor) -> _Writer:
    name = field.name

    def fill_each(message: Any, items: Any, narrow: bool) -> None:
        for item in items:
            fill(getattr(message, name).add(), item, narrow)

    if field.enum_type:
        prefix = _enum_prefix(field)
        return lambda message, value, _: setattr(message, name, prefix + value.upper())
    if not field.message_type:
        if field.is_repeated:
            return lambda message, values, _: getattr(message, name).extend(values)
        return lambda message, value, _: setattr(message, name, value)
    if field.message_type.GetOptions().map_entry:
        return lambda message, entries, _: getattr(message, name).update(entries)
    if field.is_repeated:
        return fill_each
    return lambda message, value, narrow: fill(getattr(message, name), value, narrow)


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

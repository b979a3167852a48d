"""Flags generated from pydantic models, so that an option has one name, one default and one help text."""

import csv
import inspect
from collections.abc import Callable, Collection
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic import BaseModel
from pydantic.fields import FieldInfo

Command = Callable[..., None]

_METAVARS = {int: "N", float: "X", str: "TEXT", Path: "PATH"}


def flags(*models: type[BaseModel], only: Collection[str] | None = None) -> Callable[[Command], Command]:
    """Give a command a flag for each field of the models. Those that the user gave arrive in its `**options`.

    Values stay text, for the model to parse and to complain of in its own words. A field's `json_schema_extra`
    may give its `metavar`, or the `opposite` of a switch.
    """
    fields = {name: field for model in models for name, field in model.model_fields.items()}

    def decorate(command: Command) -> Command:
        own = {name: p for name, p in inspect.signature(command).parameters.items() if p.kind is not p.VAR_KEYWORD}
        chosen = {name: field for name, field in fields.items() if name not in own and (only is None or name in only)}

        @wraps(command)
        def with_flags(**values: Any) -> None:
            given = {name: _value(chosen[name], values[name]) for name in chosen if values[name] not in (None, [])}
            command(**{name: values[name] for name in own}, **given)

        generated = [_parameter(name, field) for name, field in chosen.items()]
        parameters = sorted([*own.values(), *generated], key=lambda parameter: parameter.kind)
        with_flags.__dict__["__signature__"] = inspect.Signature(parameters)
        with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return with_flags

    return decorate


def _members(annotation: Any) -> list[Any]:
    """Return the types that an annotation allows, other than None."""
    if get_origin(annotation) is Annotated:
        return _members(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [member for part in get_args(annotation) for member in _members(part)]
    return [] if annotation is NoneType else [annotation]


def _item(field: FieldInfo) -> Any:
    """Return the type of the items, if the field is a list of plain values."""
    member, *others = _members(field.annotation)
    if others or get_origin(member) not in (tuple, list):
        return None
    item = _members(get_args(member)[0])[0]
    return item if item in _METAVARS else None


def _metavar(member: Any) -> str:
    if get_origin(member) is Literal:
        return "|".join(map(str, get_args(member)))
    return "FILE" if get_origin(member) in (dict, tuple, list) else _METAVARS.get(member, "VALUE")


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    flag, members, item = name.replace("_", "-"), _members(field.annotation), _item(field)
    extra = field.json_schema_extra if isinstance(field.json_schema_extra, dict) else {}
    text = " ".join((field.description or "").split())
    if isinstance(field.default, str | int | float | Path):
        shown = (flag if field.default else f"no-{flag}") if members == [bool] else field.default
        text += f" Default: {shown}."
    kind: Any
    if members == [bool]:
        opposite = [f" /--{extra['opposite']}"] if "opposite" in extra else []
        kind, option = bool | None, typer.Option(f"--{flag}/--no-{flag}", *opposite, help=text, show_default=False)
    else:
        metavar = f"{_metavar(item)},..." if item else "|".join(map(_metavar, members))
        kind = list[str] | None if item else str | None
        option = typer.Option(f"--{flag}", help=text, metavar=str(extra.get("metavar", metavar)), show_default=False)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option])


def _value(field: FieldInfo, given: Any) -> Any:
    """Split lists at commas. One word alone stays text, since it may be a short form such as `2..8`."""
    if (item := _item(field)) is None:
        return given
    words = [word for row in csv.reader(given, skipinitialspace=True) for word in row]
    values = [int(word) if item in (int, float) and word.isdecimal() else word for word in words]
    return values[0] if len(values) == 1 and isinstance(values[0], str) else values

"""The base of every model that is validated on the way in, or that crosses the wire."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from lacis.errors import InputError


class Record(BaseModel):
    """An immutable model. Where a proto message has its name, the two have the same fields.

    A validator raises `ValueError(cause)` about its own field, or `InputError(field, cause)` to blame one below it.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def checked(cls, fields: Mapping[str, Any]) -> Self:
        """Build the model from a user's values, or raise one `InputError` that names every fault."""
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            raise InputError.of([problem for detail in error.errors() for problem in _problems(detail)]) from None


class Options(Record):
    """A model whose fields are also flags. A field's docstring, read from the source, is its help text."""

    model_config = ConfigDict(use_attribute_docstrings=True)


def _problems(detail: Mapping[str, Any]) -> list[tuple[str, str]]:
    path = [str(part) for part in detail["loc"]]
    raised = detail.get("ctx", {}).get("error")
    if isinstance(raised, InputError):
        return [(".".join([*path, field]), cause) for field, cause in raised.problems]
    cause = "there is no such option" if detail["type"] == "extra_forbidden" else str(raised or detail["msg"])
    return [(".".join(path), cause[:1].lower() + cause[1:])]


def take(options: dict[str, Any], model: type[Record]) -> dict[str, Any]:
    """Remove, and return, the keyword options that are fields of a model."""
    return {name: options.pop(name) for name in list(options) if name in model.model_fields}

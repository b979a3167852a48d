"""The errors that lacis raises on purpose."""

from typing import Self


class LacisError(Exception):
    """An error whose message is meant for the user, with no traceback."""


class InputError(LacisError, ValueError):
    """Bad input. `problems` pairs each field at fault with the cause."""

    def __init__(self, field: str, cause: str, *others: tuple[str, str]) -> None:
        super().__init__(field, cause, *others)
        self.problems = [(field, cause), *others]

    @classmethod
    def of(cls, problems: list[tuple[str, str]]) -> Self:
        return cls(*problems[0], *problems[1:])

    def __str__(self) -> str:
        # Options are nested on the wire alone, and every interface should say the same words.
        return "; ".join(f"{field.removeprefix('options.')}: {cause}" for field, cause in self.problems)


class NotFoundError(InputError):
    """No such job, batch or input, at least for this caller."""


class ConflictError(InputError):
    """An id that was already used for other content."""


class JobError(LacisError):
    """A job ended without a result."""


class CancelledError(JobError):
    """A job was cancelled."""


class DeadlineError(JobError):
    """A job's deadline came before it had any result."""


class UnavailableError(LacisError):
    """The service, or its Redis, cannot be reached."""


class OverloadedError(LacisError):
    """The service has no room for new jobs at present."""


class UnauthenticatedError(LacisError):
    """The service wants a valid token."""

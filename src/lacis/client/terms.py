"""The terms of a job on a service."""

from pydantic import Field

from lacis.records import Options


class Terms(Options):
    """What a job on a service may ask beyond the library's options."""

    deadline: float | None = Field(None, ge=0.001, le=1e9, json_schema_extra={"metavar": "SECONDS"})
    """With --server: end the job this long after it was accepted, with its best result so far."""
    expire_after: float | None = Field(None, ge=0.001, le=1e9, json_schema_extra={"metavar": "SECONDS"})
    """With --server: delete the job this long after it ends."""
    reuse: bool = False
    """With --server: take the result of a finished job with the same input, options and version, if there is one."""

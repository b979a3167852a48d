"""The kinds of job. Each part is imported on first use, so that one engine never waits for the other's libraries."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, cast

from lacis.jobs.job import Job
from lacis.records import Record


@dataclass(frozen=True)
class Kind:
    name: str
    input: str  # the job's field that holds the bulk of its data
    _view: str

    @cached_property
    def job(self) -> type[Job]:
        return cast("type[Job]", resolve_name(f"lacis.{self.name}.job:{self.name.title()}Job"))

    @cached_property
    def result(self) -> type[Record]:
        """The record that the job's plan returns."""
        return cast("type[Record]", resolve_name(f"lacis.{self.name}.result:{self.name.title()}Result"))

    @cached_property
    def request(self) -> Callable[..., Job]:
        """The function that turns a Python caller's input and options into a job."""
        return cast("Callable[..., Job]", resolve_name(f"lacis.{self.name}.request:{self.name}_job"))

    @cached_property
    def query(self) -> type[Record]:
        return cast("type[Record]", resolve_name(f"lacis.{self.name}.query:{self.name.title()}Query"))

    @cached_property
    def answer(self) -> Callable[[Any, Any], Record]:
        """The function of a result record and a query that returns a prediction."""
        return cast("Callable[[Any, Any], Record]", resolve_name(f"lacis.{self.name}.query:answer"))

    @cached_property
    def view(self) -> Callable[..., Any]:
        """The class that users get, around a result record."""
        return cast("Callable[..., Any]", resolve_name(f"lacis.{self.name}.{self._view}"))


IDTM = Kind("idtm", "graph", "fit:IdtmFit")
LDBN = Kind("ldbn", "survey", "network:LdbnNetwork")
KINDS = {kind.name: kind for kind in (IDTM, LDBN)}

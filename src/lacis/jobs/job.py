"""What every kind of job offers to the runners."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from lacis.jobs.plan import Plan
from lacis.records import Record


@dataclass
class Standing:
    """Where a plan has got to. The plan keeps it current, and runners read it between rounds."""

    stage: str = "starting"
    fraction: float = 0.0  # an estimate of the share of the job that is done once the current round is
    best: Callable[[], Record] | None = None  # builds, quickly, the result that a deadline would return


class Job(Record):
    """A validated request: an input and its options."""

    @abstractmethod
    def plan(self, standing: Standing) -> Plan[Any]:
        """Return the plan that computes this job's result record."""

    @classmethod
    @abstractmethod
    def rehearsals(cls) -> list[Self]:
        """Return tiny jobs that reach the usual kernels, for a worker to load them before it forks."""

"""What every model offers: it samples a species' parents, forecasts from them, and states their 0-1 program."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.parameters import Parameter, Scale, Values
from lacis.ldbn.program import Effort, Parents, Program, Restored, cell_strides
from lacis.ldbn.result import LdbnBaselines
from lacis.ldbn.transitions import ACTIVE, Circumstances, Indices, States, Transitions

FLOOR = 1e-6  # the least probability of any step, so that one odd survey cannot veto a network
PLUS = 0
UNIT = (0, 1)
FIRST_WEIGHT = 2.0  # the species that a mixture's first weights count for


@dataclass(frozen=True)
class Setting:
    """What a model may depend on, besides its parameters."""

    levels: Floats  # NaN where unknown
    max_parents: int
    labels: tuple[str, ...]
    protection: bool  # whether it varies
    baselines: LdbnBaselines


@dataclass(frozen=True)
class Task:
    """Run the chains of some targets, at fixed shared parameters."""

    steps: Transitions
    point: Floats  # the model's shared parameters, on their free scale
    mixture: Floats  # how common each value of the own parameters is, where they lie on a grid
    targets: Ints
    odds: Floats  # targets by coded parents
    fixed: Ints  # how many leading slots of each target never change
    parents: Ints  # chains by targets by slots
    own: Floats  # chains by targets by own parameters
    sweeps: int
    burn: int  # further sweeps that come first, and are not recorded


@dataclass(frozen=True)
class Run:
    """What the chains did. The first three arrays go by sweep, chain and target."""

    parents: Ints
    own: Floats
    scores: Floats  # the log-likelihood's derivatives in the shared parameters
    information: Floats  # about the shared parameters, if the network and the own parameters were known
    usage: Floats  # like `mixture`: the expected number of targets with each value
    typical: Floats  # targets by own parameters: their likeliest values
    probabilities: Floats  # chains by targets by coded parents


class Model(ABC):
    states: ClassVar[int] = 2
    own_rates: ClassVar[bool] = False  # whether a species' own rates can stand in for a parent that never varies
    anchored: ClassVar[bool] = False  # whether own parameters make sense only with the parents they were drawn for
    setup_seconds: ClassVar[float] = 0  # a guess of what a run costs for each target, before any sweep
    parameters: tuple[Parameter, ...] = ()

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    @cached_property
    def scale(self) -> Scale:
        return Scale(self.parameters)

    @cached_property
    def strides(self) -> Ints:
        return cell_strides(self.setting.max_parents, len(self.setting.labels))

    def cells(self, parents: Ints, now: States) -> Ints:
        """Return, by draw, row and species, the flat index of the numbers of active parents of each label."""
        return parent_sums(parents, self.strides[parents // now.shape[-1]], now)

    def mixture(self) -> Floats:
        """Return the prior weights of the own parameters, where they lie on a grid along the last axis."""
        return np.ones(1)

    def next_mixture(self, usage: Floats) -> Floats:
        """Return those weights as EM learns them, given the expected number of species with each value."""
        return normalised(usage + FIRST_WEIGHT * self.mixture())

    @abstractmethod
    def first_own(self, steps: Transitions) -> Floats:
        """Return, by species, own parameters to start from."""

    @abstractmethod
    def run(self, task: Task, random: np.random.Generator) -> Run:
        """Sample the targets' parents and own parameters from their posterior."""

    @abstractmethod
    def forecast(self, values: Values, parents: Ints, own: Floats, now: States, at: Circumstances) -> Floats:
        """Return P[draw, row, species, next state]. The first three arrays go by draw; `now` has no missing state."""

    @abstractmethod
    def restore(
        self, steps: Transitions, values: Values, own: Floats, choice: "Choice", previous: Parents, effort: Effort
    ) -> Restored:
        """Return the parents that give one species its highest score."""


@dataclass(frozen=True)
class Choice:
    """The prior's part in one species' program."""

    target: int
    costs: Floats  # sources by labels
    constant: float
    required: Parents

    def program(self, tables: Floats, kinds: Indices, chance: Floats) -> Program:
        """A parent that was not surveyed is taken in its likelier state."""
        active = np.ascontiguousarray(chance.T > 0.5)
        return Program(tables, kinds.astype(np.int32), active, self.costs, self.constant, self.required)


def normalised(weights: Floats) -> Floats:
    return np.asarray(weights / weights.sum(-1, keepdims=True))


def floored(probabilities: Floats, states: int) -> Floats:
    return FLOOR + (1 - FLOOR * states) * probabilities


def parent_sums(parents: Ints, weights: Indices, now: States) -> Ints:
    """Return, by draw, row and species, the summed weights of the slots that hold an active parent.

    `weights` broadcast against `parents`. Rows lie along the last axis in memory, so a parent's states are one run.
    """
    active, draws = (now == ACTIVE).transpose(0, 2, 1).astype(np.int16, order="C"), np.arange(len(parents))[:, None]
    sums = np.zeros((len(parents), *active.shape[1:]), np.int16)
    for codes, weight in zip(parents.T, (weights * (parents >= 0)).astype(np.int16).T, strict=True):
        sums += active[draws, codes.T % now.shape[-1]] * weight.T[..., None]
    return sums.transpose(0, 2, 1).astype(np.int32, order="C")

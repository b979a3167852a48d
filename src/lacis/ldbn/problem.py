"""The data, the model and the prior: all that a unit of work needs, besides parameters."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lacis.arrays import Bools, Floats, Ints
from lacis.data.survey import Survey
from lacis.ldbn.knowledge import Knowledge
from lacis.ldbn.models import CONTAGIONS, MODELS, labels_of
from lacis.ldbn.models.base import Choice, Model, Setting
from lacis.ldbn.models.contact import Contact
from lacis.ldbn.models.shared import Shared
from lacis.ldbn.options import LdbnOptions
from lacis.ldbn.parameters import Scale, Values
from lacis.ldbn.prior import BlockPrior, Prior, SparseTrophicPrior, TrophicPrior, flat_prior, size_weights
from lacis.ldbn.program import Parents, from_codes, to_codes
from lacis.ldbn.result import LdbnBaselines
from lacis.ldbn.transitions import MISSING, States, Transitions, as_states, thresholds, varies


@dataclass(frozen=True)
class Study:
    """A survey and its options, in the form that every model reads."""

    survey: Survey
    options: LdbnOptions
    limits: Floats
    states: States  # of the survey's rows
    steps: Transitions
    knowledge: Knowledge

    @classmethod
    def of(cls, survey: Survey, options: LdbnOptions) -> Self:
        limits = thresholds(survey, options.threshold)
        states = as_states(survey.values, limits, MODELS.get(options.model, Model).states)
        knowledge = Knowledge.of(options, survey.species, labels_of(options))
        return cls(survey, options, limits, states, Transitions.of(survey, states), knowledge)

    @cached_property
    def estimable(self) -> Bools:
        return np.asarray(varies(self.states) & (self.steps.after != MISSING).any(0))

    @cached_property
    def protection(self) -> bool:
        return bool(np.ptp(self.steps.at.protected))

    def problem(self, name: str, steps: Transitions, baselines: LdbnBaselines) -> "Problem":
        model = build_model(name, self.options, self.survey.species, self.protection, baselines)
        linked = self.estimable | (not model.own_rates)
        return Problem(steps, model, self._prior(name, model.setting), self.knowledge, linked)

    def _prior(self, name: str, setting: Setting) -> Prior:
        if name == "tabular":
            return flat_prior(len(setting.levels))
        if self.options.blocks or name in CONTAGIONS:
            return BlockPrior([self.options.blocks.get(species, "") for species in self.survey.species], setting.labels)
        return (TrophicPrior if name == "shared" else SparseTrophicPrior)(setting.levels)


def build_model(
    name: str, options: LdbnOptions, species: tuple[str, ...], protection: bool, baselines: LdbnBaselines
) -> Model:
    levels = np.array([options.levels.get(one, np.nan) for one in species])
    return MODELS[name](Setting(levels, options.max_parents, labels_of(options), protection, baselines))


@dataclass(frozen=True)
class Problem:
    steps: Transitions
    model: Model
    prior: Prior
    knowledge: Knowledge
    linked: Bools  # the species that may have edges, other than those that an expert gave

    @cached_property
    def scale(self) -> Scale:
        """The model's parameters, then the prior's."""
        return Scale((*self.model.parameters, *self.prior.parameters))

    @cached_property
    def species(self) -> Ints:
        return np.arange(len(self.linked), dtype=np.int32)

    @cached_property
    def fixed(self) -> Ints:
        """Each species' number of required parents."""
        return np.asarray((self.knowledge.required >= 0).sum(1, dtype=np.int32))

    @cached_property
    def room(self) -> Ints:
        return self.model.setting.max_parents - self.fixed

    def without_edges(self) -> Self:
        """Return the same model with no network, in which no species needs prey.

        With no edges `shared` has no cause of death, and anything would beat it. So it must beat `contact` instead.
        """
        kind = Contact if isinstance(self.model, Shared) else type(self.model)
        model = kind(replace(self.model.setting, levels=np.zeros(len(self.species)), max_parents=1))
        nothing = Knowledge(np.full((len(self.species), 1), -1, np.int32), self.knowledge.edges[:0], np.zeros(0))
        return type(self)(self.steps, model, flat_prior(len(self.species)), nothing, np.zeros_like(self.linked))

    def odds(self, by_block: Floats, targets: Ints, given: Floats | None = None) -> Floats:
        """Return the prior odds by target, label and source. Targets are in rising order."""
        blocks, edges = self.prior.blocks, self.knowledge.edges
        odds = by_block[blocks[targets]].take(blocks, axis=2) * (self.linked[targets, None, None] & self.linked)
        if len(edges):
            inside, known = np.isin(edges[:, 0], targets), self.knowledge.odds if given is None else given
            odds[np.searchsorted(targets, edges[inside, 0]), edges[inside, 1], edges[inside, 2]] = known[inside]
        odds[np.arange(len(targets)), :, targets] = 0
        return np.asarray(odds)

    def choices(self, values: Values, targets: Ints) -> list[Choice]:
        odds = self.odds(self.prior.odds(values), targets)
        constants = -np.log(size_weights(odds, self.room[targets]).sum(0))
        with np.errstate(divide="ignore"):
            costs = np.ascontiguousarray(-np.log(odds).transpose(0, 2, 1))
        required = [self.decode(slots) for slots in self.knowledge.required[targets]]
        for own_costs, parents in zip(costs, required, strict=True):
            for parent in parents:
                own_costs[parent] = 0
        return list(map(Choice, targets.tolist(), costs, constants.tolist(), required))

    def decode(self, slots: Ints) -> Parents:
        return from_codes(slots, len(self.species))

    def encode(self, network: list[Parents]) -> Ints:
        """Return each species' slots, with its required parents first."""
        slots = self.knowledge.required.copy()
        for own_slots, fixed, parents in zip(slots, self.fixed, network, strict=True):
            codes = [code for code in to_codes(parents, len(slots)) if code not in own_slots]
            own_slots[fixed : fixed + len(codes)] = codes
        return slots

"""A request to learn a labelled dynamic network."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from lacis.data.survey import Survey
from lacis.errors import InputError
from lacis.jobs.job import Job, Standing
from lacis.jobs.plan import Plan
from lacis.ldbn.knowledge import Knowledge
from lacis.ldbn.models import CONTAGIONS, labels_of
from lacis.ldbn.models.tabular import listable_parents
from lacis.ldbn.options import MAX_BLOCKS, MAX_SPECIES, LdbnOptions, Threshold
from lacis.ldbn.result import LdbnResult
from lacis.ldbn.transitions import check_states

STARTS = 4
MAX_ROUNDS = 30

_MOST_CELLS = 1500  # in a table


class LdbnJob(Job):
    survey: Survey
    options: LdbnOptions = Field(default_factory=LdbnOptions)

    def plan(self, standing: Standing) -> Plan[LdbnResult]:
        from lacis.ldbn.plan import learn

        return learn(self.survey, self.filled_options(), standing)

    @classmethod
    def rehearsals(cls) -> list[Self]:
        survey = Survey(species=("a", "b", "c"), values=np.tile(1 - np.eye(3), (2, 1)))
        return [cls(survey=survey, options=LdbnOptions(starts=1))]

    @model_validator(mode="after")
    def _learnable(self) -> Self:
        survey, options = self.survey, self.options
        if not 2 <= len(survey.species) <= MAX_SPECIES:
            raise InputError("survey.species", f"a network needs 2 to {MAX_SPECIES} species, not {len(survey.species)}")
        for field, named in (
            ("levels", options.levels),
            ("blocks", options.blocks),
            ("threshold", options.threshold.species),
        ):
            if unknown := sorted(named.keys() - set(survey.species)):
                others = f" (nor {len(unknown) - 1} more of those named)" if unknown[1:] else ""
                raise InputError(f"options.{field}", f"the survey has no species {unknown[0]!r}{others}")
        before, after = survey.transitions()
        if not before.size:
            raise InputError("survey.times", "there is no transition: a site must be surveyed at two consecutive times")
        missing = np.isnan(survey.values)
        if (missing[before] | missing[after]).all():
            raise InputError("survey.values", "there is no transition: no species has values at two consecutive times")
        return self

    @model_validator(mode="after")
    def _suits_the_model(self) -> Self:
        survey, options, model = self.survey, self.options, self.options.model
        if options.blocks and options.levels:
            raise InputError("options.blocks", "give levels or blocks, but not both")
        if (blocks := len(set(options.blocks.values()))) > MAX_BLOCKS:
            raise InputError("options.blocks", f"there may be at most {MAX_BLOCKS} blocks, not {blocks}")
        unused = {
            "labels": options.labels and model not in CONTAGIONS,
            "threshold": options.threshold != Threshold() and model == "sir",
        }
        for field in filter(unused.get, unused):
            raise InputError(f"options.{field}", f"the model {model!r} makes no use of this")
        if survey.covariate_names and model not in ("auto", "logistic"):
            raise InputError("survey.covariates", f"only the model 'logistic' can allow for covariates, not {model!r}")
        if (options.max_parents + 1) ** (options.labels or 2) > _MOST_CELLS:
            raise InputError("options.max_parents", f"may be at most 5 with {options.labels} labels")
        if model == "sir":
            check_states(survey.values, survey.species, 3, "survey.values")
        Knowledge.of(self.filled_options(), survey.species, labels_of(options))
        return self

    def filled_options(self) -> LdbnOptions:
        """Return the options as they will be used."""
        options, cap = self.options, self.options.max_parents
        return options.model_copy(
            update={
                "starts": options.starts or STARTS,
                "max_rounds": options.max_rounds or MAX_ROUNDS,
                "max_parents": listable_parents(len(self.survey.species), cap) if options.model == "tabular" else cap,
            }
        )

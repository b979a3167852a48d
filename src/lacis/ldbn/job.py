"""A request to learn a labelled dynamic network."""

from typing import Self

import numpy as np
from pydantic import Field, model_validator

from lacis.data.survey import Survey
from lacis.errors import InputError
from lacis.jobs.job import Job, Standing
from lacis.jobs.plan import Plan
from lacis.ldbn.options import MAX_SPECIES, LdbnOptions
from lacis.ldbn.result import LdbnResult


class LdbnJob(Job):
    survey: Survey
    options: LdbnOptions = Field(default_factory=LdbnOptions)

    def plan(self, standing: Standing) -> Plan[LdbnResult]:
        from lacis.ldbn.plan import learn

        return learn(self.survey, self.options, standing)

    @classmethod
    def rehearsals(cls) -> list[Self]:
        survey = Survey(species=("a", "b", "c"), values=np.tile(1 - np.eye(3), (2, 1)))
        return [cls(survey=survey, options=LdbnOptions(starts=1, max_rounds=2))]

    @model_validator(mode="after")
    def _learnable(self) -> Self:
        survey, options = self.survey, self.options
        if not 2 <= len(survey.species) <= MAX_SPECIES:
            raise InputError("survey.species", f"a network needs 2 to {MAX_SPECIES} species, not {len(survey.species)}")
        for field, named in (("levels", options.levels), ("threshold", options.threshold.species)):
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

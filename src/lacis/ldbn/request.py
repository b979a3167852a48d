"""A Python caller's survey and options, as a job."""

from typing import Any

from lacis.ldbn.job import LdbnJob
from lacis.readers.layout import SurveyLayout
from lacis.readers.levels import read_levels
from lacis.readers.surveys import read_survey
from lacis.records import take


def ldbn_job(series: Any, *, levels: Any = None, **options: Any) -> LdbnJob:
    survey = read_survey(series, SurveyLayout.checked(take(options, SurveyLayout)))
    if levels is not None:
        options["levels"] = read_levels(levels)
    return LdbnJob.checked({"survey": survey, "options": options})

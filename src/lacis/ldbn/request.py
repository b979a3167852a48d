"""A Python caller's survey and options, as a job."""

from os import PathLike
from pathlib import Path
from typing import Any

from lacis.ldbn.job import LdbnJob
from lacis.readers.knowledge import read_blocks, read_edge_rows, read_levels, read_species_values
from lacis.readers.layout import SurveyLayout
from lacis.readers.surveys import read_survey
from lacis.records import take


def ldbn_job(series: Any, **options: Any) -> LdbnJob:
    survey = read_survey(series, SurveyLayout.checked(take(options, SurveyLayout)))
    for field, read in (("levels", read_levels), ("blocks", read_blocks)):
        if (given := options.pop(field, None)) is not None:
            options[field] = read(given)
    for field in ("required", "forbidden", "priors"):
        if (given := options.pop(field, None)) is not None:
            options[field] = read_edge_rows(given, field)
    if _is_a_table(options.get("threshold")):
        options["threshold"] = {"species": read_species_values(options["threshold"], "threshold")}
    return LdbnJob.checked({"survey": survey, "options": options})


def _is_a_table(threshold: Any) -> bool:
    """Text is a number, "median", or the name of a file: whatever has a suffix of letters."""
    if isinstance(threshold, str):
        return Path(threshold).suffix[1:].isalpha()
    return isinstance(threshold, PathLike) or hasattr(threshold, "columns")

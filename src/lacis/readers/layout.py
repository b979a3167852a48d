"""The options that say what a file does not. They act where the file is read, and never cross the wire."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, PositiveFloat

from lacis.records import Options

Columns = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str | int) else names)]
Shape = Literal["wide", "long", "sightings", "species-rows"]
Period = Literal["day", "week", "month", "quarter", "year"]


class GraphLayout(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    directed: bool | None = Field(default=None, json_schema_extra={"opposite": "undirected"})
    """Whether edges have a direction. By default the format's flag, a matrix's symmetry or the listed pairs decide."""
    source: str | None = None
    """The column where edges start: its name, or its number from 1. By default `source`, `from` or the first."""
    target: str | None = None
    """The column where edges end: its name, or its number from 1. By default `target`, `to` or the second."""
    bipartite: bool | None = None
    """Whether edges only join two sides: an edge list's two columns, or a matrix's rows and columns."""
    matrix: bool | None = None
    """Whether a table is a matrix rather than a list of edges. Needed only where it could be either."""
    header: bool | None = None
    """Whether a file's first row names its columns. Needed only where its names could be those of nodes."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""
    nodes: Annotated[Any, Field(json_schema_extra={"metavar": "FILE"})] = None
    """Every node, those with no edge included: a list of names, or a file with a name on each line."""


class SurveyLayout(Options):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    shape: Shape | None = None
    """A column per species, a row per species and visit, a row per sighting with absences implied, or a row per
    species with a column per time. Needed only where the columns do not tell."""
    site: str | None = "site"
    """The column that names the site. With no `site` column there is one site."""
    time: Columns | None = ("time",)
    """The time column, or several such as year and month. With no `time`, `year` or `date` column, row order."""
    step: Period | PositiveFloat | None = None
    """The length of a time step: day, week, month, quarter, year, or a number (of days, for dates)."""
    protected: str | None = None
    """The 0/1 column that marks protection. By default one called `protected`, if any."""
    species: Columns | None = None
    """The species to use. By default all, which in a wide table is every column with no other role."""
    species_column: str | None = None
    """The column that names each row's species. By default one called `species`, `species_id` or `taxon`, if any."""
    value: str | None = None
    """The column with that species' presence, count or density. By default one called `value`, `count` or the like."""
    covariates: Columns = ()
    """Columns of numbers or categories that may act on every species, such as temperature or habitat."""
    ignore: Columns = ()
    """Columns or species to leave out."""
    replicates: Literal["max", "mean", "sum"] | None = None
    """How to merge rows of the same site and time step. By default they are refused, but sightings are added up."""
    sheet: str | None = None
    """The sheet of a workbook that has several."""

"""The options that say what a file does not. They act where the file is read, and never cross the wire."""

from lacis.records import Record


class GraphLayout(Record):
    directed: bool | None = None
    """Whether edges have a direction. By default the format's flag, a matrix's symmetry or the listed pairs decide."""


class SurveyLayout(Record):
    protected: str | None = None
    """The 0/1 column that marks protection. By default one called `protected`, if any."""

"""From a wide table to a `Survey`."""

from typing import Any

import pandas as pd

from lacis.data.survey import Survey
from lacis.readers.layout import SurveyLayout


def read_survey(source: Any, layout: SurveyLayout) -> Survey:
    if isinstance(source, Survey):
        return source
    table = source.copy() if isinstance(source, pd.DataFrame) else pd.read_csv(source)
    table = table.rename(columns={"year": "time"})
    fields: dict[str, Any] = {}
    if layout.site in table:
        fields["sites"] = table.pop(layout.site).astype(str).tolist()
    if "time" in table:
        fields["times"] = table.pop("time").to_numpy()
    if (protected := layout.protected or "protected") in table:
        fields["protected"] = table.pop(protected).to_numpy()
    table = table[list(layout.species)] if layout.species else table
    return Survey.checked({"species": list(map(str, table)), "values": table.to_numpy(float), **fields})

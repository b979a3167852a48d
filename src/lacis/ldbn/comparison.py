"""Score learned edges against a known web, beside what chance would score."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from lacis.arrays import Bools, Floats
from lacis.errors import InputError
from lacis.ldbn.result import LdbnResult


def compare(result: LdbnResult, reference: Sequence[dict[str, Any]]) -> pd.DataFrame:
    """Labels count if every row of the reference has one. Rows about other species, and loops, are left out."""
    number_of, edges = {name: number for number, name in enumerate(result.species)}, result.edges
    rows = [
        row for row in reference if row["source"] != row["target"] and {row["source"], row["target"]} <= {*number_of}
    ]
    if not rows:
        raise InputError("reference", "it has no edge between two of the survey's species")
    labelled = all(row.get("label") in result.labels for row in rows)
    shape = (len(number_of), len(number_of), len(result.labels) if labelled else 1)
    truth, probabilities, selected = np.zeros(shape, bool), np.zeros(shape), np.zeros(shape)
    for row in rows:
        truth[
            number_of[row["source"]], number_of[row["target"]], (labelled and result.labels.index(row["label"])) or 0
        ] = 1
    for total, values in ((probabilities, edges.probabilities), (selected, edges.selected)):
        np.add.at(total, (edges.sources, edges.targets, edges.labels * labelled), values)
    pairs = ~np.eye(len(number_of), dtype=bool)
    true, chosen = truth[pairs].ravel(), selected[pairs].ravel() > 0
    hits, density = (true & chosen).sum(), true.mean()
    by_chance = density * chosen.sum()
    precision, area = _ranking(true, probabilities[pairs].ravel())
    scores = {
        "average_precision": (precision, density),
        "roc_auc": (area, 0.5),
        "precision": (hits / chosen.sum() if chosen.any() else np.nan, density),
        "recall": (hits / true.sum(), chosen.mean()),
        "f1": tuple(2 * found / (true.sum() + chosen.sum()) for found in (hits, by_chance)),
        "shared_edges": (hits, by_chance),
    }
    table = pd.DataFrame.from_dict(scores, "index", columns=["value", "chance"]).rename_axis("measure")
    table.attrs = {
        "labelled": labelled,
        "reference_edges": int(true.sum()),
        "rows_left_out": len(reference) - len(rows),
    }
    return table


def _ranking(true: Bools, scores: Floats) -> tuple[float, float]:
    """Return the average precision and the area under the ROC curve. Equal scores enter together."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    hits, misses = np.bincount(ranks, true), np.bincount(ranks, ~true)
    precision = hits @ (hits.cumsum() / (hits + misses).cumsum()) / hits.sum()
    return float(precision), float(misses @ (hits.cumsum() - hits / 2) / max(hits.sum() * misses.sum(), 1))

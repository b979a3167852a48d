"""Trophic levels."""

from typing import Any

from lacis.readers.knowledge import read_species_values


def read_levels(source: Any) -> dict[str, float]:
    """Read a mapping, a Series, or any table with columns of species and levels. A blank or NA level is left out."""
    return read_species_values(source, "levels", ("level", "levels", "trophiclevel", "trophic", "tl"))

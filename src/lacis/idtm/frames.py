"""Z and A as DataFrames, the same for a fit and a simulation. pandas is imported only when one is asked for."""

from typing import TYPE_CHECKING

from lacis.arrays import Floats
from lacis.data.graph import Nodes

if TYPE_CHECKING:
    import pandas as pd


def memberships(nodes: Nodes, z: Floats) -> "pd.DataFrame":
    import pandas as pd

    names = [int(name) for name in nodes.names] if nodes.integers else list(nodes.names)
    index = pd.Index(names or range(nodes.count), name="node")
    return pd.DataFrame(z, index, pd.RangeIndex(1, z.shape[1] + 1, name="type"))


def connectivity(a: Floats) -> "pd.DataFrame":
    import pandas as pd

    types = pd.RangeIndex(1, len(a) + 1)
    return pd.DataFrame(a, types.rename("source_type"), types.rename("target_type"))


def tidy(z: "pd.DataFrame", a: "pd.DataFrame") -> "dict[str, pd.DataFrame]":
    """Return both as tables whose indexes carry no data."""
    named = {"memberships": z, "connectivity": a}
    return {name: frame.add_prefix("type_").rename_axis(columns=None).reset_index() for name, frame in named.items()}

"""A Python caller's objects, as a job. Nodes go by name here, and by number from here on."""

from typing import Any

import numpy as np

from lacis.data.graph import Nodes
from lacis.errors import InputError
from lacis.idtm.job import IdtmJob
from lacis.idtm.names import numbers, pair_numbers
from lacis.idtm.options import IdtmOptions
from lacis.readers.graphs import read_graph
from lacis.readers.layout import GraphLayout
from lacis.records import take


def idtm_job(source: Any, /, *, init: Any = None, unobserved: Any = None, **options: Any) -> IdtmJob:
    layout = GraphLayout.checked(take(options, GraphLayout))
    checked = IdtmOptions.checked(options)
    graph = read_graph(source, layout)
    return IdtmJob.checked(
        {
            "graph": graph,
            "options": checked,
            "init": None if init is None else _parameters(graph.nodes, init),
            "unobserved": None if unobserved is None else pair_numbers(graph.nodes, unobserved, "unobserved"),
        }
    )


def _parameters(nodes: Nodes, init: Any) -> dict[str, Any]:
    """Put Z's rows in the graph's order. A DataFrame's index names them, and an array's are called 0, 1, 2..."""
    if not isinstance(init, tuple | list) or len(init) != 2:
        raise InputError("init", "must be a pair: the memberships Z and the connectivity A")
    memberships, connectivity = init
    if hasattr(memberships, "iloc"):
        rows = numbers(nodes, memberships.index.to_numpy(), "init.memberships")
        if not np.array_equal(np.sort(rows), np.arange(nodes.count)):
            raise InputError("init.memberships", f"must have one row for each of the {nodes.count} nodes")
        memberships = memberships.iloc[np.argsort(rows)]
    elif nodes.names:
        positions = [str(row) for row in range(nodes.count)]
        if set(nodes.names) != set(positions):
            raise InputError("init.memberships", "must be a DataFrame whose index names the nodes")
        if isinstance(memberships, np.ndarray | list | tuple) and len(memberships) == nodes.count:
            memberships = [memberships[int(name)] for name in nodes.names]
    return {"memberships": memberships, "connectivity": connectivity}

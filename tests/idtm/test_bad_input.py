import networkx as nx
import numpy as np
import pandas as pd
import pytest

import lacis
from lacis.idtm.job import IdtmJob
from lacis.idtm.options import IdtmOptions

PATH = nx.to_numpy_array(nx.path_graph(3))
NAMED = nx.path_graph("abc")
Z, A = np.full((3, 2), 0.5), np.full((2, 2), 0.5)
NOT_A_NUMBER = "types: must be a whole number such as 4, or a range such as 2..8, not"


@pytest.mark.parametrize(
    ("given", "listed"),
    [(4, (4,)), (np.int64(4), (4,)), ("4", (4,)), ("2..4", (2, 3, 4)), (range(2, 4), (2, 3)), ([5, 3, 5], (3, 5))],
)
def test_types_are_read_in_every_form(given, listed):
    assert IdtmOptions.checked({"types": given}).types == listed


@pytest.mark.parametrize(
    ("graph", "options", "message"),
    [
        (PATH, {"types": 4}, "types: 4 types is more than the 3 nodes"),
        (PATH, {"types": 0}, "types: must lie between 1 and 128, not 0"),
        (PATH, {"types": "2..999999999999"}, "types: must lie between 1 and 128, not 129"),
        (PATH, {"types": "2..4"}, "types: 4 types is more than the 3 nodes"),
        (PATH, {"types": [1, 3], "init": (Z, A)}, "init.memberships: must be 3 x 3, not 3 x 2"),
        (PATH, {"criterion": "icl"}, "criterion: input should be 'heldout', 'aic' or 'bic'"),
        (PATH, {"types": 2.5}, f"{NOT_A_NUMBER} 2.5"),
        (PATH, {"types": True}, f"{NOT_A_NUMBER} True"),
        (PATH, {"types": "3..2"}, f"{NOT_A_NUMBER} '3..2'"),
        (PATH, {"starts": 0}, "starts: input should be greater than or equal to 1"),
        (PATH, {"seed": -1}, "seed: input should be greater than or equal to 0"),
        (PATH, {"method": "em"}, "method: input should be 'lbfgs' or 'slp'"),
        (PATH, {"start": 3}, "start: there is no such option"),
        (PATH, {"init": Z}, "init: must be a pair: the memberships Z and the connectivity A"),
        (PATH, {"init": (Z[:2], A)}, "init.memberships: must be 3 x 2, not 2 x 2"),
        (PATH, {"init": (Z, np.eye(3))}, "init.connectivity: must be 2 x 2, not 3 x 3"),
        (PATH, {"init": (Z[0], A)}, "init.memberships: must be a matrix, not of shape (2,)"),
        (PATH, {"init": ([[1], [0, 1]], A)}, "init.memberships: must be numbers, in rows of equal length"),
        (PATH, {"init": (Z * np.nan, A)}, "init.memberships: holds NaN or infinity"),
        (PATH, {"init": (Z / 2, A)}, "init.memberships: each row must sum to 1, and one sums to 0.5"),
        (PATH, {"init": (Z, 3 * A)}, "init.connectivity: values must lie between 0 and 1"),
        (PATH, {"init": (Z, np.triu(A))}, "init.connectivity: must be symmetric, since the graph is undirected"),
        (NAMED, {"init": (Z, A)}, "init.memberships: must be a DataFrame whose index names the nodes"),
        (NAMED, {"init": (pd.DataFrame(Z, [*"abd"]), A)}, "init.memberships: the graph has no node called 'd'"),
        (
            NAMED,
            {"init": (pd.DataFrame(Z, [*"abb"]), A)},
            "init.memberships: must have one row for each of the 3 nodes",
        ),
        (NAMED, {"unobserved": [(0, 1)]}, "unobserved: the graph has no node called '0'"),
        (PATH, {"unobserved": np.array([[0, -1]])}, "unobserved: the graph has no node called '-1'"),
        (PATH, {"unobserved": [0, 1]}, "unobserved: must be pairs of nodes (k x 2), not of shape (2,)"),
        (PATH, {"unobserved": [(0, 1), (2, 1), (0, 2)]}, "unobserved: leaves no pair to fit"),
    ],
)
def test_bad_input_names_the_field_and_the_cause(graph, options, message):
    with pytest.raises(lacis.InputError) as raised:
        lacis.fit_idtm(graph, **{"types": 2, **options})
    assert str(raised.value) == message


@pytest.mark.parametrize(
    ("count", "unobserved", "message"),
    [
        (3, [[0, 3]], "unobserved: node numbers must lie between 0 and 2"),
        (3, [0, 1], "unobserved: must be pairs of nodes (k x 2), not of shape (2,)"),
        (2**25 + 1, None, "types: nodes times types must be at most 67,108,864, not 33,554,433 x 2"),
    ],
)
def test_a_job_checks_what_arrives_by_number(count, unobserved, message):
    graph = {"nodes": {"count": count}, "sources": [0], "targets": [1]}
    with pytest.raises(lacis.InputError) as raised:
        IdtmJob.checked({"graph": graph, "options": {"types": 2}, "unobserved": unobserved})
    assert str(raised.value) == message

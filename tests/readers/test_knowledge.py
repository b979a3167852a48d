import numpy as np
import pandas as pd
import pytest

from lacis.errors import InputError
from lacis.readers.knowledge import read_blocks, read_edge_rows, read_levels, read_pairs, read_species_values


def test_edges_come_from_any_source(file):
    sources = [
        [("01", "NA", "+"), ("b", "01", -1)],
        pd.DataFrame({"label": ["+", "-"], "target": ["NA", "01"], "source": ["01", "b"]}),
        file("Child;Parent;Sign\nNA;01;1\n01;b;-1\n", "1.csv"),
        file("01,NA,+\nb,01,-\n", "2.csv"),
    ]
    expected = [{"source": "01", "target": "NA", "label": "+"}, {"source": "b", "target": "01", "label": "-"}]
    assert [read_edge_rows(source, "required") for source in sources] == [expected] * 4


def test_labels_and_probabilities_may_be_left_out(file):
    rows = read_edge_rows(file("resource,consumer,probability\na,b,0.5\nb,c,\n"), "prior")
    assert rows == [{"source": "a", "target": "b", "probability": 0.5}, {"source": "b", "target": "c"}]
    assert read_edge_rows([], "prior") == []


@pytest.mark.parametrize(
    ("source", "cause"),
    [([("a", "b", "eats")], "not a label"), ([("a", "b", "+", 2)], "between 0 and 1"), (["ab"], "row 0"), (3, "path")],
)
def test_bad_edges_name_the_option(source, cause):
    with pytest.raises(InputError, match=f"forbidden: .*{cause}"):
        read_edge_rows(source, "forbidden")


def test_pairs_are_text(file):
    for source in (np.array([[1, 2]]), file("1 2\n", "1.txt"), file("to,from\n2,1\n")):
        assert read_pairs(source, "unobserved") == [("1", "2")]


def test_values_and_blocks_are_found_among_other_columns(file):
    path = file('Species,Trophic.Level,A.2000,Guild,threshold\na,"2,78",1,grazer,3\nb,NA,0,,0\n')
    assert (read_levels(path), read_blocks(path)) == ({"a": 2.78}, {"a": "grazer"})
    assert read_species_values(path, "threshold") == {"a": 3, "b": 0}


@pytest.mark.filterwarnings("error")
def test_edge_rows_may_differ_in_length_and_name_a_strength_of_contact():
    assert read_edge_rows([("a", "b"), ("b", "c", "++")], "forbidden") == [
        {"source": "a", "target": "b"},
        {"source": "b", "target": "c", "label": "++"},
    ]

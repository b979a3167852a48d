import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from lacis.errors import InputError
from lacis.readers.knowledge import read_levels
from tests.readers.reading import survey_of as read


@pytest.mark.parametrize(
    "content",
    [
        "site,time,protected,a,b\n01,2000,0,0.5,\n01,2001,1,0,1\n",
        "\ufeffSurvey, 2001;;;;\r\nSite;YEAR;Protected;a;b\r\n01;2000;no;0,5;NA\r\n;;;;\r\n01;2001;Yes;0;1\r\n",
        "site time protected a b\n01 2000 0 0.5 NA\n01 2001 1 0 1\n",
        ',site , time,protected, a,b\n0, 01 ,2000,FALSE,"0,5", \n1,01,2001,TRUE,0,yes\n',
    ],
)
def test_files_as_people_save_them(file, content):
    survey = read(file(content))
    assert (survey.species, survey.sites) == (("a", "b"), ("01", "01"))
    assert (survey.times.tolist(), survey.protected.tolist()) == ([2000, 2001], [0, 1])
    np.testing.assert_array_equal(survey.values, [[0.5, np.nan], [0, 1]])


@pytest.mark.parametrize(
    ("columns", "layout", "steps"),
    [
        ({"time": [1990, 1995, 2005]}, {}, [0, 1, 3]),
        ({"time": [0.1, 0.2, 0.4]}, {}, [0, 1, 3]),
        ({"year": [2000, 2001, 2001], "month": ["Dec", "January", 3]}, {}, [0, 1, 3]),
        ({"date": ["2020-01-31", "2020-02-29", "2020-04-30"]}, {}, [0, 1, 3]),
        ({"date": ["06/01/2020", "13/01/2020", "27/01/2020"]}, {}, [0, 1, 3]),
        ({"at": pd.to_datetime(["2020-06-03", "2021-07-19", "2023-05-01"])}, {"time": "at", "step": "year"}, [0, 1, 3]),
    ],
)
def test_times_become_steps_and_keep_their_gaps(columns, layout, steps):
    times = read(pd.DataFrame({**columns, "a": [0, 1, 0]}), **layout).times
    assert (times - times[0]).tolist() == steps


@pytest.mark.parametrize(("how", "merged"), [("max", 4), ("mean", 3), ("sum", 6)])
def test_replicates_merge_and_blanks_stay_blank(file, how, merged):
    survey = read(file("time,a,b\n1,2,\n1,4,\n2,0,1\n"), replicates=how)
    np.testing.assert_array_equal(survey.values, [[merged, np.nan], [0, 1]])


def test_several_files_are_sites(file):
    survey = read([file("a,b\n1,0\n0,0\n", "north.csv"), file("b\n1\n", "south.csv")])
    assert survey.sites == ("north", "north", "south")
    np.testing.assert_array_equal(survey.values, [[1, 0], [0, 0], [np.nan, 1]])


def test_roles_are_chosen_and_listed(file):
    path = file("plot,time,depth,a\nx,1,3,0\nx,2,3,1\n")
    for layout in ({"ignore": "depth"}, {"species": ["a"]}):
        notes = read(path, site="plot", **layout).notes
        assert notes == ("Columns: site 'plot'; time 'time'; species 'a'; ignored 'depth'.",)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("time,a,Water temp\n1,0,12\n2,1,13\n", "'Water temp' does not look like a species"),
        ("a,b,x\n" + "0,1,12.5\n1,0,9\n" * 4, "'x' does not look like a species"),
        ("time,a,kind\n1,0,control\n", "line 2, column 'kind'.*--ignore"),
        ("time,a,b\n1,0,1\n2,-999,1\n", "line 3, column 'a'"),
        ("time,a,b\n1,0,1\n2,1\n", "line 3.*2 cells"),
        ("time,a,a\n1,0,1\n", "two columns are called 'a'"),
        ('time,a,b\n1,"1,234",1\n', "line 2.*1234 or 1.234"),
        ("time,a,b\n1,0,1\n,1,1\n", "line 3.*time is blank"),
        ("time,a,b\n1,0,1\n1,1,1\n", "replicates: .*line 3.*line 2"),
        ("date,a\n2020-01-01,0\n2020-01-20,1\n2020-03-02,1\n", "step: .*irregular"),
        ("date,a\n01/02/2020,0\n01/03/2020,1\n", "line 2.*day or the month first"),
        ("site,time,a\nAP,1,0\nap,2,1\n", "line 3.*letter case"),
        ("site,time,a\nAP,1,0\nAP.,2,1\n", "line 3.*one way"),
        ('time,a,b\n1,"0,5",1.200\n', "line 2.*1200 or 1,200"),
        ("time,protected,a\n1,,0\n", "protected: .*line 2"),
    ],
)
def test_bad_surveys_name_the_place_and_the_cause(file, content, cause):
    with pytest.raises(InputError, match=cause):
        read(file(content))


def test_levels_leave_out_blanks(file):
    files = file("Species;Level\na;2,5\nb;NA\nc;\n", "1.csv"), file("a,2.5\nb,\n", "2.csv")
    for source in (*files, {"a": 2.5, "b": None}, pd.Series({"a": "2.5", "b": np.nan})):
        assert read_levels(source) == {"a": 2.5}


@pytest.mark.parametrize("content", ["species,level\na,top\n", "a,1\na,2\n", "a,2x\nb,1\n"])
def test_a_level_that_is_unclear_is_an_error(file, content):
    with pytest.raises(InputError, match=r"levels: .*line \d"):
        read_levels(file(content))


def test_a_total_is_no_species_unless_it_is_no_sum(file):
    assert read_levels(file("species,level\na,1\nb,2.5\nTotal,3.5\n")) == {"a": 1, "b": 2.5}
    assert read_levels(file("species,level\na,1\nb,2.5\nTotal,2\n")) == {"a": 1, "b": 2.5, "Total": 2}


@pytest.fixture
def workbook(tmp_path):
    def write(**changes):
        book = Workbook()
        for row in (["site", "year", "a", "b", "ratio"], ["x", 2000, 1, 0, "#DIV/0!"], ["x", 2001, "#N/A", 2.5, 1]):
            book.active.append(row)
        for cell, value in changes.items():
            book.active[cell] = value
        book.save(tmp_path / "survey.xlsx")
        return tmp_path / "survey.xlsx"

    return write


def test_a_failed_formula_does_no_harm_in_a_column_that_is_ignored(workbook):
    np.testing.assert_array_equal(read(workbook(), ignore="ratio").values, [[1, 0], [np.nan, 2.5]])


@pytest.mark.parametrize(
    ("cell", "place"), [("D3", "line 3, column 'b'"), ("A2", "line 2, column 'site'"), ("C1", "line 1")]
)
@pytest.mark.parametrize("error", ["#DIV/0!", "#REF!"])
def test_a_failed_formula_is_not_taken_for_a_blank_or_a_name(workbook, cell, place, error):
    with pytest.raises(InputError, match=f"{place}: a formula has failed with {error}"):
        read(workbook(**{cell: error}), ignore="ratio")

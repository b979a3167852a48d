import numpy as np
import pandas as pd
import pytest

from lacis import wire
from lacis.data.survey import Survey
from lacis.errors import InputError
from lacis.readers.surveys import read_rows
from tests.readers.reading import survey_of

VISITS = pd.MultiIndex.from_product([["01", "north"], [2000, 2001, 2003]], names=["site", "year"])
WIDE = pd.DataFrame(np.random.default_rng(0).poisson(0.8, (6, 3)), VISITS, pd.Index(list("abc"), name="species"))
LONG = WIDE.stack().rename("count").reset_index()
SHAPES = {
    "wide": WIDE.reset_index(),
    "long": LONG.sample(frac=1, random_state=0),
    "sightings": pd.concat([LONG.loc[LONG.index.repeat(LONG["count"])], VISITS.to_frame()]).drop(columns="count"),
    "a row per site and species": LONG.pivot(index=["site", "species"], columns="year", values="count").reset_index(),
    "sites in the titles": WIDE.set_axis([f"{site}.{year}" for site, year in VISITS]).T.assign(guild="x").reset_index(),
}


def cells(survey):
    rows = zip(survey.sites, survey.times.tolist(), survey.values.tolist(), strict=True)
    return {
        (site, time, name): value for site, time, row in rows for name, value in zip(survey.species, row, strict=True)
    }


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("name", [None, "s.csv", "s.tsv.gz", "s.xlsx"])
def test_every_shape_gives_the_same_survey(tmp_path, shape, name):
    source = table = SHAPES[shape]
    if name == "s.xlsx":
        table.to_excel(source := tmp_path / name, index=False)
    elif name:
        table.to_csv(source := tmp_path / name, index=False, sep="," if name == "s.csv" else "\t")
    survey = wire.from_bytes(Survey, wire.to_bytes(survey_of(source)))
    assert cells(survey) == cells(read_rows(source, survey.columns, survey.species)) == WIDE.stack().to_dict()


def test_a_wide_table_may_be_turned(file):
    assert cells(survey_of(file(SHAPES["wide"].T.to_csv(header=False)))) == WIDE.stack().to_dict()
    for title in ("", "year", "Name"):
        survey = survey_of(file(f"{title},2000,2001\na,1,\nb,0,2\n"))
        assert (survey.species, survey.times.tolist()) == (("a", "b"), [2000, 2001])
        np.testing.assert_array_equal(survey.values, [[1, 0], [np.nan, 2]])


def test_a_missing_row_is_an_absence_only_among_sightings(file):
    path = file("time,species,count\n1,a,0\n1,b,2\n2,a,3\n3,b,\n")
    np.testing.assert_array_equal(survey_of(path).values, [[0, 2], [3, np.nan], [np.nan, np.nan]])
    np.testing.assert_array_equal(survey_of(path, shape="sightings").values, [[0, 2], [3, 0], [0, np.nan]])


def test_sightings_add_up_over_a_step_and_over_files(file):
    north = file("date,species\n2020-03-01,a\n2020-03-01,a\n2020-07-09,a\n2021-05-02,\n", "north.csv")
    paths = [north, file("date,species\n2020-01-01,b\n", "south.csv")]
    assert survey_of(paths, step="year").values.tolist() == [[3, 0], [0, 0], [0, 1]]
    assert survey_of(paths, step="year", replicates="max").values[0, 0] == 2


def test_a_long_table_has_replicates_protection_and_covariates(file):
    path = file("time,species,n,protected,heat\n1,a,1,1,\n1,a,3,1,9\n1,b,0,,9\n2,a,0,0,8\n2,b,5,0,8\n2,c,1,0,8\n")
    survey = survey_of(path, replicates="mean", covariates="heat", ignore="c")
    assert survey.values.tolist() == [[2, 0], [0, 5]]
    assert (survey.protected.tolist(), survey.covariates.tolist()) == ([1, 0], [[9], [8]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("site,time,species,mass\nx,1,a,3\n", "--value.*--shape sightings"),
        ("plot,time,species,count\nx,1,a,3\n", "--site"),
        ("time,species,count\n1,a,3\n2,b,1\n", "--shape sightings"),
        ("time,species,count,density\n1,a,3,1\n", "--value"),
        ("time,species,count\n1,a,3\n1,a,0\n", "line 3.*line 2.*--replicates"),
        ("time,species,count\n1,a,0\n1,,2\n", "line 3.*blank"),
        ("time,species\n1,a\n2,NA\n", "line 3.*--ignore"),
        ("time,species\n1,Poa\n2,poa\n", "line 3.*slip"),
        ("site,time,species\nA,1,a\na,1,b\n", "line 3.*letter case"),
        ("time,species,protected\n1,a,0\n1,b,1\n", "line 3.*another value"),
        ("species,2000,2001\na,0,1\na,1,1\n", "line 3.*row already"),
        ("species,2000,2001b\na,0,1\n", "'2001b'.*--ignore"),
        ("species,plot1,plot2\na,0,1\n", "--shape species-rows"),
        ("species,spring 2000,autumn 2000\na,0,1\n", "season"),
        ("site,2000,2001\nx,0,1\n", "--shape wide"),
    ],
)
def test_an_unclear_shape_names_what_settles_it(file, content, cause):
    with pytest.raises(InputError, match=cause):
        survey_of(file(content))


@pytest.mark.parametrize(("step", "per_year", "season"), [(None, 12, 10), ("quarter", 4, 3), ("year", 1, 0)])
def test_steps_give_the_season(step, per_year, season):
    survey = survey_of(pd.DataFrame({"year": 2000, "month": [11, 12], "a": 1}), step=step, replicates="max")
    assert (survey.steps_per_year, survey.times[0] % per_year) == (per_year, season)


def test_new_rows_are_read_as_the_survey_was():
    dates = ["2020-01-03", "2020-01-13", "2020-01-23"]
    table = pd.DataFrame(
        {"plot": "x", "date": dates, "soil": ["clay", "sand", None], "heat": [-1, 2, 3], "a": 1, "b": 0}
    )
    survey = survey_of(table, site="plot", covariates=["soil", "heat"])
    assert (survey.covariate_names, survey.steps_per_year) == (("soil=sand", "heat"), 0)
    np.testing.assert_array_equal(survey.covariates, [[0, -1], [1, 2], [np.nan, 3]])
    new = table.iloc[[2, 1, 1], ::-1].assign(plot=["z", "y", "y"], remark="text", soil="Sand")
    rows = read_rows(new, survey.columns, survey.species)
    assert (rows.sites, rows.times.tolist(), rows.values.tolist()) == (("z", "y", "y"), [2, 1, 1], [[1, 0]] * 3)
    assert rows.covariates.tolist() == [[1, 3], [1, 2], [1, 2]]
    for faulty, cause in ((new.assign(soil="peat"), "'peat' is none"), (new.drop(columns="b"), "no column 'b'")):
        with pytest.raises(InputError, match=cause):
            read_rows(faulty, survey.columns, survey.species)


def test_a_table_of_many_species_keeps_its_sites_as_text(file):
    values = np.random.default_rng(0).integers(0, 2, (2, 250))
    table = pd.DataFrame(values).add_prefix("s").assign(site=["01", "NA"], time=1)
    survey = survey_of(file(table.to_csv(index=False)))
    assert (survey.sites, survey.values.tolist()) == (("01", "NA"), values.tolist())

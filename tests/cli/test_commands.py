import io
import json
import math
import re
import subprocess
import sys
from typing import Literal

import pytest
import typer
from typer.testing import CliRunner

import lacis
from lacis.records import Record
from lacis_cli.main import main
from lacis_cli.options import flags


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lacis_cli.output.show_notes", lambda: None)
    (tmp_path / "g.csv").write_text("source,target\na,b\nb,c\nc,d\n")

    def command(line):
        monkeypatch.setattr(sys, "argv", ["lacis", *line.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return command


def test_a_name_that_the_output_cannot_encode_is_escaped(run, tmp_path, monkeypatch):
    (tmp_path / "g.csv").write_text("Zoé,李\na,b\nb,c\n", encoding="utf-8")
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1252"))
    assert run("idtm g.csv --types 1 --header")[0] == 0
    assert r"\u674e" in stream.buffer.getvalue().decode("cp1252")


def test_only_the_flags_that_were_given_arrive():
    class Settings(Record):
        fast: bool = True
        max_size: int = 3
        way: Literal["a", "b"] = "a"
        names: tuple[str, ...] = ()

    app, seen = typer.Typer(), []

    @app.command()
    @flags(Settings)
    def command(**options):
        seen.append(options)

    for line in ("", "--no-fast --max-size 4 --names x,y --names z"):
        assert CliRunner().invoke(app, line).exit_code == 0
    assert seen == [{}, {"fast": False, "max_size": "4", "names": ["x", "y", "z"]}]


def test_a_bad_file_fails_alone(run):
    code, out, err = run("idtm missing.csv g.csv --types 2 --starts 2 --jobs 1 --json --out fits")
    expected = lacis.fit_idtm("g.csv", 2, starts=2, jobs=1).log_likelihood
    assert (code, json.loads(out)["log_likelihood"], lacis.load("fits/g").log_likelihood) == (2, expected, expected)
    assert "cannot read missing.csv" in err


def test_bad_input_gets_the_words_of_the_library(run):
    with pytest.raises(lacis.InputError) as refusal:
        lacis.fit_idtm("g.csv", 9)
    assert run("idtm g.csv --types 9") == (2, "", f"error: {refusal.value}\n")


@pytest.mark.parametrize("out", [".", "g.csv", "g.csv/below"])
def test_a_bad_folder_is_refused_before_fitting(run, monkeypatch, out):
    monkeypatch.setattr("lacis.api.run", lambda *_: pytest.fail("the fit began"))
    code, _, err = run(f"idtm g.csv --types 1 --out {out}")
    assert (code, err[:11]) == (2, "error: out:")


@pytest.mark.parametrize("flag", ["--deadline 5", "--expire-after 5", "--reuse", "--no-reuse"])
def test_a_term_needs_a_server(run, flag):
    code, _, err = run(f"idtm g.csv {flag}")
    assert (code, "needs --server" in err) == (2, True)


def test_terms_and_unobserved_pairs_go_to_the_service(run, monkeypatch, tmp_path):
    sent = []

    def run_remotely(kind, sources, options, server, on_progress):
        sent.append(options)
        yield lacis.InputError("graph", "refused")

    monkeypatch.setattr("lacis_cli.remote.run_remotely", run_remotely)
    (tmp_path / "u.csv").write_text("a,c\n")
    run("idtm g.csv --server 127.0.0.1:1 --deadline 5 --no-reuse --unobserved u.csv")
    assert sent == [{"deadline": "5", "reuse": False, "unobserved": [("a", "c")]}]


def test_unobserved_pairs_are_left_out(run, tmp_path):
    (tmp_path / "u.csv").write_text("source,target\na,c\nd,a\n")
    _, out, _ = run("idtm g.csv --types 1 --unobserved u.csv --jobs 1 --json")
    assert json.loads(out)["log_likelihood"] == pytest.approx(3 * math.log(3 / 4) + math.log(1 / 4), abs=1e-4)


@pytest.mark.parametrize("command", ["", "idtm", "ldbn", "simulate", "simulate idtm", "simulate ldbn"])
def test_the_examples_in_the_help_parse(run, command):
    examples = re.findall(r"^ +lacis ([^>\n]+)", run(f"{command} --help")[1].partition("Examples:")[2], re.MULTILINE)
    assert examples
    assert [example for example in examples if run(f"{example} --help")[0]] == []


def test_an_interrupt_is_clean(run, monkeypatch, tmp_path):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("lacis.api.run", interrupted)
    assert run("idtm g.csv --types 1 --out fit")[:2] == (130, "")
    assert not (tmp_path / "fit").exists()


@pytest.mark.slow
def test_a_simulated_survey_is_learned(run):
    assert run("simulate ldbn --species 5 --out web")[0] == 0
    code, out, _ = run("ldbn web/series.csv --levels web/levels.csv --starts 1 --max-rounds 1 --jobs 1 --json")
    assert (code, json.loads(out)["species"], json.loads(out)["transitions"]) == (0, 5, 29)


def test_help_imports_nothing_heavy():
    code = """
import sys
from lacis_cli.main import app
app(["--help"], standalone_mode=False)
sys.exit(" ".join({"numpy", "pandas", "grpc", "numba"} & set(sys.modules)) or 0)"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")

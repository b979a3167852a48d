"""`lacis simulate`: data whose truth is known."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

import lacis
from lacis.idtm.options import IdtmSimulation
from lacis.ldbn.options import LdbnSimulation
from lacis_cli import output
from lacis_cli.options import flags

Out = Annotated[Path | None, typer.Option(metavar="DIR", help="Save the data and the truth in this new folder.")]
_HELP = """Draw data from either model, with the truth behind it.

\b
Examples:
  lacis simulate idtm --types 3 > edges.csv
  lacis simulate ldbn --species 12 --out drawn
"""


def register(app: typer.Typer) -> None:
    group = typer.Typer(help=_HELP, no_args_is_help=True)
    group.command(short_help="Draw a graph from the ideal-type model.")(idtm)
    group.command(short_help="Draw a food web, and surveys of it.")(ldbn)
    app.add_typer(group, name="simulate")


@flags(IdtmSimulation)
def idtm(*, out: Out = None, **options: Any) -> None:
    """Draw a graph from the ideal-type model. Without --out, print its edge list.

    \b
    Examples:
      lacis simulate idtm --nodes 500 --types 3 > edges.csv
      lacis simulate idtm --directed --degree 10 --seed 1 --out drawn
    """
    _simulate(lacis.simulate_idtm, options, "edges", out)


@flags(LdbnSimulation)
def ldbn(*, out: Out = None, **options: Any) -> None:
    """Draw a food web, and surveys of it. Without --out, print the surveys.

    \b
    Examples:
      lacis simulate ldbn --species 12 --sites 5 > survey.csv
      lacis simulate ldbn --times 50 --seed 1 --out drawn
    """
    _simulate(lacis.simulate_ldbn, options, "series", out)


def _simulate(simulate: Callable[..., Any], options: dict[str, Any], data: str, out: Path | None) -> None:
    from lacis import saving

    output.check_out(out)
    tables = simulate(**options).tables()
    if out is None:
        tables[data].to_csv(sys.stdout, index=False)
    else:
        files = saving.csv_files(tables)
        output.note(f"Saved {', '.join(files)} in {saving.write(out, files)}")

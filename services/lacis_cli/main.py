"""The `lacis` command. Its modules import NumPy, pandas and gRPC only inside commands, so that help is quick."""

import atexit
import gc
import io
import os
import sys
from typing import Annotated

import typer

from lacis.errors import LacisError
from lacis_cli import demo, fit, jobs, output, service, simulate

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)


def _print_version(asked: bool) -> None:
    if asked:
        from lacis.version import installed_release

        print(f"lacis {installed_release()}")
        raise typer.Exit


@app.callback()
def _lacis(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit.")
    ] = False,
) -> None:
    """Infer networks: the ideal types behind a graph, and the interactions behind surveys of species.

    \b
    Examples:
      lacis idtm edges.csv --out fit
      lacis ldbn survey.csv --levels levels.csv --out web
      lacis demo

    Results go to standard output or --out, and progress and notes to standard error. The exit code is 0 when done,
    1 on failure and 2 on bad input. `lacis COMMAND --help` lists a command's options.
    """
    output.show_notes()


for module in (fit, simulate, service, jobs, demo):
    module.register(app)


def main() -> None:
    """Run the command line. It exits with 0 when done, 1 on failure, 2 on bad input and 130 on Ctrl-C."""
    # Before NumPy loads: lacis shares out the cores itself, idle threads spin, and none survives a worker's fork.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    atexit.register(gc.freeze)  # or Python would search all that numba and pandas hold for garbage, on its way out
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="lacis")
    except LacisError as error:
        sys.exit(output.complain(error))
    except MemoryError:
        sys.exit(output.complain(LacisError("there is not enough memory for this job")))

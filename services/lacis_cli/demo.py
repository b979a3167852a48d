"""`lacis demo`."""

import os
import signal
import sys
import tempfile
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

import lacis
from lacis_cli import output
from lacis_cli.settings import UpSettings

if TYPE_CHECKING:
    from lacis import Client, IdtmFit, LdbnNetwork
    from lacis.results import Result

_FOLDER = Path("lacis-demo")


def register(app: typer.Typer) -> None:
    app.command(short_help="Start the service, run a job of each kind, and stop.")(demo)


def demo() -> None:
    """Start Redis, the API and workers, fit the karate club and a simulated food web through gRPC, and stop.

    A report of each goes in ./lacis-demo.
    """
    from lacis_cli.supervisor import free_port, running

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    with tempfile.TemporaryDirectory(prefix="lacis-demo-") as folder:
        settings = UpSettings(listen=f"127.0.0.1:{free_port()}", processes=2, data_dir=Path(folder))
        output.note("Starting Redis, the API and two worker processes.")
        with running(settings), lacis.Client(settings.listen) as client:
            fit, network = _karate_club(client), _food_web(client)
    output.note("The service has stopped.")
    print(f"\n== Reports ==\n{_report(fit, 'karate-club')}\n{_report(network, 'food-web')}")


def _report(result: "Result[Any]", name: str) -> Path:
    """Replace the demo's earlier report. Any other file of that name stays, and the report gets a number."""
    from lacis.plots.report import OPENING

    def ours(path: Path) -> bool:
        return path.is_file() and not path.is_symlink() and path.read_bytes().startswith(OPENING.encode())

    paths = (_FOLDER / (f"{name}-{number}.html" if number > 1 else f"{name}.html") for number in count(1))
    path = next(path for path in paths if not os.path.lexists(path) or ours(path))
    if os.path.lexists(path):
        path.unlink()
    return result.report(path)


def _karate_club(client: "Client") -> "IdtmFit":
    import networkx as nx
    import pandas as pd

    club = nx.karate_club_graph()
    fit = client.submit_idtm(club, 4).result()
    factions = pd.Series(nx.get_node_attributes(club, "club"), name="faction")
    counts = pd.crosstab(fit.memberships.idxmax(axis=1).rename("main type"), factions)
    print(f"\n== Zachary's karate club ==\n{fit.summary()}\n\n{counts}")
    print(f"Against the truth: the main type gives the faction of {counts.max(axis=1).sum()} of {len(club)} members.")
    return fit


def _food_web(client: "Client") -> "LdbnNetwork":
    truth = lacis.simulate_ldbn(20, sites=10, times=30, seed=0)
    network = client.submit_ldbn(truth.series, levels=truth.levels).result()
    selected = network.edges[network.edges.selected]
    right = len(selected.merge(truth.edges, on=["source", "target", "label"]))
    print(f"\n== A simulated food web ==\n{network.summary()}\n")
    print(
        f"Against the truth: {right} of the {len(selected)} selected edges are among the {len(truth.edges)} true ones."
    )
    return network

"""Draw the figures of the README and the tutorials into docs/figures.

    python benchmarks/figures.py [fungus-tree.csv]

The fungus-tree network is drawn only if its file is given: docs/tutorial-idtm.md says how to get it.
"""

import sys
from io import BytesIO
from pathlib import Path

import networkx as nx
from PIL import Image

import lacis
from lacis.plots.gallery import Plot
from lacis.plots.graph import graph
from lacis.plots.web import web

FOLDER = Path(__file__).parents[1] / "docs" / "figures"


def save(figure: Plot, name: str, dpi: int = 150) -> None:
    image = Image.open(BytesIO(figure.png(dpi))).convert("RGB")
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(FOLDER / name, optimize=True)


def main() -> None:
    club = lacis.fit_idtm(nx.karate_club_graph(), 4)
    survey = lacis.simulate_ldbn(20, sites=10, times=30, seed=0)
    network = lacis.learn_ldbn(survey.series, levels=survey.levels)

    figure = Plot(figsize=(13.5, 5.6), layout="constrained")
    left, right = figure.subfigures(1, 2, wspace=0.04)
    graph(left, club)
    web(right, network)
    left.suptitle("Zachary's karate club: each member as a mixture of four types", fontsize=13)
    right.suptitle("A food web, learned from simulated surveys", fontsize=13)
    save(figure, "overview.png")
    save(club.plot(), "karate-club.png")
    save(network.plot(), "food-web.png")
    for path in sys.argv[1:]:
        save(lacis.fit_idtm(path, 5).plot("graph"), "fungus-tree.png")


if __name__ == "__main__":
    main()

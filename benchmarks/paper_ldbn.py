"""The paper's experiment: how well each method recovers a simulated food web, against the length of the series.

python benchmarks/paper_ldbn.py [--webs 10] [--out docs/figures/ldbn-recovery.png]
"""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd

import lacis

LENGTHS = (10, 20, 30, 60, 120, 240)
MEASURES = {"f1": "F1 of the selected network", "average_precision": "Average precision of the edges"}
PAPER = {"model": "shared", "method": "restoration", "starts": 2}
# Each method's options, whether it is told the trophic levels, and its line.
METHODS = {
    "Tabular DBN": ({"model": "tabular", "starts": 1}, False, {"color": "#767676", "marker": "v"}),
    "L-DBN": (PAPER, False, {"color": "#E69F00", "marker": "s"}),
    "L-DBN, block prior": (PAPER, True, {"color": "#009E73", "marker": "^"}),
    "lacis's default": ({}, True, {"color": "#0072B2", "marker": "o"}),
}


def measure(webs: int) -> pd.DataFrame:
    """A web's shorter series come from the same network as its longer ones."""
    rows = []
    for seed in range(webs):
        for length in LENGTHS:
            truth = lacis.simulate_ldbn(20, times=length, seed=seed, epsilon=0.8, rho=0.8, tau=0.8, mu=0.8)
            for method, (options, told, _) in METHODS.items():
                network = lacis.learn_ldbn(truth.series, levels=truth.levels if told else None, jobs=1, **options)
                scores = network.compare(truth.edges).value
                rows.append({"method": method, "length": length, **scores[list(MEASURES)]})
    return pd.DataFrame(rows)


def draw(results: pd.DataFrame, path: Path) -> None:
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.8), sharey=True, layout="constrained")
    for panel, (measure_name, title) in zip(panels, MEASURES.items(), strict=True):
        for method, (_, _, style) in METHODS.items():
            scores = results[results.method == method].groupby("length")[measure_name]
            mean, error = scores.mean(), scores.sem()
            panel.plot(mean, label=method, **style)
            panel.fill_between(LENGTHS, mean - error, mean + error, color=style["color"], alpha=0.15, linewidth=0)
        panel.set(title=title, xscale="log", xlabel="Surveys of one site", ylim=(0, 1))
        panel.set_xticks(LENGTHS, map(str, LENGTHS))
        panel.minorticks_off()
        panel.grid(axis="y", alpha=0.3)
        panel.spines[["top", "right"]].set_visible(False)
    panels[0].legend(frameon=False, reverse=True)
    figure.savefig(path, dpi=120)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--webs", type=int, default=10, help="how many food webs to average over")
    parser.add_argument("--out", type=Path, default=Path("docs/figures/ldbn-recovery.png"))
    arguments = parser.parse_args()
    results = measure(arguments.webs)
    print(results.pivot_table(list(MEASURES), "length", "method").round(2).to_string())
    draw(results, arguments.out)

"""Every feature from Python, on one core, at one size and at ten times that size."""

import io
import re
import sys
import tempfile
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

import lacis
from benchmarks.tables import duration, ratio, table
from benchmarks.timing import apart, end_after, timed, use_one_core

SEED, LIMIT, PREPARATION = 5113, 20, 120


def graph(nodes):
    return lacis.simulate_idtm(nodes, 4, directed=True, degree=min(20, nodes / 10), seed=SEED).graph


def survey(species, sites=5, times=30):
    return lacis.simulate_ldbn(species, sites=sites, times=times, seed=SEED)


def edge_file(edges, folder):
    if not (path := folder / f"edges-{edges}.csv").exists():
        with path.open("w") as file:
            file.write("source,target\n")
            for part in np.array_split(np.random.default_rng(SEED).integers(edges // 10, size=(edges, 2)), 20):
                file.write("%d,%d\n" * len(part) % tuple(part.ravel().tolist()))
    return path


def survey_file(cells, folder):
    if not (path := folder / f"survey-{cells}.csv").exists():
        survey(50, sites=cells // 1000, times=20).series.to_csv(path, index=False)
    return path


def save_result(kind, size, path, limit):
    end_after(limit)
    if kind == "idtm":
        lacis.fit_idtm(graph(size), 4, jobs=1).save(path, report=False)
    else:
        learn(survey(size, sites=2))().save(path, report=False)


def saved(kind, size, folder):
    """Return the folder of a result that later features share. It is fitted elsewhere, to keep their memory apart."""
    if not (path := folder / f"{kind}-{size}").exists():
        apart(save_result, kind, size, path, limit=PREPARATION)
    return path


# Each function below takes a size and a scratch folder, prepares what it needs, and returns the call to time.


def read_edges(edges, folder):
    from lacis.readers.graphs import read_graph
    from lacis.readers.layout import GraphLayout

    return partial(read_graph, edge_file(edges, folder), GraphLayout())


def read_cells(cells, folder):
    from lacis.readers.layout import SurveyLayout
    from lacis.readers.surveys import read_survey

    return partial(read_survey, survey_file(cells, folder), SurveyLayout())


def read_csv(file, size, folder):
    return partial(pd.read_csv, file(size, folder))


def fit(nodes, folder, **options):
    return partial(lacis.fit_idtm, graph(nodes), jobs=1, **options)


def learn(drawn):
    return partial(lacis.learn_ldbn, drawn.series, levels=drawn.levels, jobs=1)


def predict_pairs(pairs, folder):
    rng = np.random.default_rng(SEED)
    sources = rng.integers(300, size=pairs)
    ends = np.c_[sources, (sources + rng.integers(1, 300, pairs)) % 300]
    return partial(lacis.load(saved("idtm", 300, folder)).predict, ends)


def predict_rows(rows, folder):
    return partial(lacis.load(saved("ldbn", 10, folder)).predict, survey(10, sites=rows // 10, times=10).series)


def using(kind, use):
    """Time a use of a result that is loaded afresh, since a result keeps the tables that it has built."""

    def prepare(size, folder):
        result = lacis.load(saved(kind, size, folder))
        paths = (Path(tempfile.mkdtemp(dir=folder)) / "new" for _ in count())
        return lambda: use(type(result)(result.record), next(paths))

    return prepare


def of_results(kind, title, unit, small, tiny):
    uses = {
        "`plot`, as a PNG": lambda result, path: result.plot().savefig(io.BytesIO(), format="png"),
        "`report`": lambda result, path: result.report(path.with_suffix(".html")),
        "`save`, with no report": lambda result, path: result.save(path, report=False),
    }
    features = {f"{title}: {name}": (using(kind, use), unit, small, tiny) for name, use in uses.items()}
    load = lambda size, folder: partial(lacis.load, saved(kind, size, folder))  # noqa: E731
    return features | {f"{title}: `load`": (load, unit, small, tiny)}


# The preparation, what its size counts, the smaller size, and a tiny size for the warm-up and for --quick.
FEATURES = {
    "Read an edge list": (read_edges, "edges", 1_000_000, 10_000),
    "The same edges by `pandas.read_csv`": (partial(read_csv, edge_file), "edges", 1_000_000, 10_000),
    "Read a survey": (read_cells, "cells", 100_000, 2000),
    "The same cells by `pandas.read_csv`": (partial(read_csv, survey_file), "cells", 100_000, 2000),
    "IDTM: simulate": (lambda nodes, _: partial(graph, nodes), "nodes", 10_000, 100),
    "IDTM: fit at Q=4": (partial(fit, types=4), "nodes", 200, 30),
    "IDTM: one start at Q=4": (partial(fit, types=4, starts=1), "nodes", 10_000, 30),
    "IDTM: choose Q and fit": (fit, "nodes", 200, 20),
    "IDTM: `predict`": (predict_pairs, "pairs", 100_000, 100),
    "IDTM: `missing_links`": (using("idtm", lambda result, _: result.missing_links(100)), "nodes", 300, 30),
    **of_results("idtm", "IDTM", "nodes", 300, 30),
    "L-DBN: simulate": (lambda species, _: partial(survey, species), "species", 50, 4),
    "L-DBN: learn, 2 sites": (lambda species, _: learn(survey(species, sites=2)), "species", 10, 3),
    "L-DBN: learn, 20 species": (lambda sites, _: learn(survey(20, sites=sites)), "sites", 2, 1),
    "L-DBN: `predict`": (predict_rows, "rows", 1000, 20),
    "L-DBN: `simulate` 10 steps ahead": (using("ldbn", lambda result, _: result.simulate(10)), "species", 10, 3),
    **of_results("ldbn", "L-DBN", "species", 10, 3),
}
BASELINES = {
    "Read an edge list": "The same edges by `pandas.read_csv`",
    "Read a survey": "The same cells by `pandas.read_csv`",
}


def measure(name, sizes, folder, limit):
    """Return for each size the seconds, and the most memory that the whole process held meanwhile."""
    use_one_core()
    end_after(PREPARATION)
    prepare, _, _, tiny = FEATURES[name]
    prepare(tiny, folder)()
    found = []
    for size in sizes:
        end_after(PREPARATION)
        run = prepare(size, folder)
        Path("/proc/self/clear_refs").write_text("5")  # forgets the earlier peak
        _, seconds = timed(lambda run=run: run() is None, limit)  # the result is freed at once
        kilobytes = int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])
        found.append((seconds, f"{kilobytes * 1024 / 1e6:,.0f} MB"))
    return found


def figures(name, sizes, folder):
    """If the largest size has no figure, say why, and keep the others."""
    found = apart(measure, name, sizes, folder, limit=LIMIT) if sizes else []
    return [*figures(name, sizes[:-1], folder), (found, "")] if isinstance(found, str) else found


def section(quick, data):
    rows, seconds = [], {}
    with tempfile.TemporaryDirectory() as folder:
        for name, (_, unit, small, tiny) in FEATURES.items():
            print(f"  {name}", file=sys.stderr, flush=True)
            sizes = [tiny] if quick else [small, 10 * small]
            found = figures(name, sizes, Path(folder))
            seconds[name] = [took for took, _ in found]
            cells = [cell for took, memory in found for cell in (duration(took), memory)]
            rows.append([name, f"{sizes[0]:,} {unit}", *cells, *map(ratio, seconds[name][1:], seconds[name])])
    yield table(["Feature", "Size", "Time", "Peak memory", "Time at 10x", "Peak memory at 10x", "Growth"], rows)
    against = [[name, *map(ratio, seconds[name], seconds[baseline])] for name, baseline in BASELINES.items()]
    yield table(["Time / `pandas.read_csv`", "At that size", "At 10x"], against)

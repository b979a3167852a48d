"""The formats made for graphs: GML, GraphML, MatrixMarket and Pajek."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from lacis.data.graph import Graph
from lacis.errors import InputError
from lacis.readers import cells, files, matrices
from lacis.readers.layout import GraphLayout
from lacis.readers.nodes import from_networkx, from_ties, renamed, two_sides

_MOST_DECLARED = 10**7  # nodes; a few bytes can declare more than memory holds
_COMMENTS = rb"(?:\s*+[#%].*+)*+\s*+"
_OPENINGS = {
    "MatrixMarket": rb"\s*%+MatrixMarket",
    "GraphML": rb"\s*<(\?xml|graphml)",
    "Pajek": _COMMENTS + rb"\*(vertices|network|partition)\b",
    "GML": _COMMENTS + rb"((creator|version)\b.*+\s*+)*+graph\s*\[",
}
_SUFFIXES = {".gml": "GML", ".graphml": "GraphML", ".mtx": "MatrixMarket", ".paj": "Pajek"}
_GRAPHML_ROOT = b'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
_PAJEK_WORD = re.compile(r'"([^"]*)"|(\S+)')


def format_of(path: Path, data: bytes) -> str | None:
    """Name a file's format by how it opens, or else by its suffix. None is a table."""
    head = data[: 2**16].removeprefix(b"\xef\xbb\xbf")
    opened = (name for name, opening in _OPENINGS.items() if re.match(opening, head, re.IGNORECASE))
    return next(opened, _SUFFIXES.get(files.unzipped(path).suffix.lower()))


def read(name: str, path: Path, data: bytes, layout: GraphLayout) -> Graph:
    if name != "GraphML":  # XML states its own encoding
        data = files.checked_text(data, path, "graph")
    if name == "Pajek":
        return _from_pajek(path, data.decode(), layout)
    parse = {"MatrixMarket": _parse_matrix_market, "GML": _parse_gml, "GraphML": _parse_graphml}[name]
    try:
        parsed = parse(data)
    except Exception as error:  # these parsers meet a damaged file with errors of any type
        raise InputError("graph", f"{path} cannot be read as {name}: {error}") from None
    if name == "MatrixMarket":
        return _from_matrix(parsed, layout)
    ids = [str(node) for node in parsed]
    names = ids
    if name == "GML" or all(re.fullmatch(r"n?\d+", own) for own in ids):
        names = _names(ids, [own.get("name", own.get("label")) for _, own in parsed.nodes(data=True)])
    return from_networkx(parsed, layout, f"a {name} file", names)


def _parse_gml(data: bytes) -> Any:
    import networkx as nx

    # Published files repeat edges without saying so, which networkx refuses.
    text = re.sub(r"^(\s*graph\s*\[)", r"\1 multigraph 1 ", data.decode(), count=1, flags=re.MULTILINE)
    return nx.parse_gml(text.split("\n"), label="id")


def _parse_graphml(data: bytes) -> Any:
    from networkx.readwrite.graphml import GraphMLReader

    graphs = list(GraphMLReader(force_multigraph=True)(string=re.sub(rb"<graphml\s*>", _GRAPHML_ROOT, data.strip())))
    if len(graphs) != 1:
        raise ValueError(f"it holds {len(graphs)} graphs, and must hold one")
    return graphs[0]


def _parse_matrix_market(data: bytes) -> Any:
    from scipy.io import mminfo, mmread

    data = re.sub(rb"\A\s*%+(?i:MatrixMarket)", b"%%MatrixMarket", data, count=1).rstrip() + b"\n"
    rows, columns, entries, form, *_ = mminfo(io.BytesIO(data))
    if max(rows, columns) > _MOST_DECLARED:
        raise ValueError(f"it declares more than {_MOST_DECLARED:,} nodes")
    if entries > len(data) * (2 if form == "array" else 1):
        raise ValueError(f"it declares {entries:,} entries, and is too short for them")
    return mmread(io.BytesIO(data), spmatrix=False)


def _from_matrix(matrix: Any, layout: GraphLayout) -> Graph:
    rows, columns = (_from_one(count) for count in matrix.shape)
    if layout.bipartite is None and len(rows) != len(columns):
        layout = layout.model_copy(update={"bipartite": True})
    graph = (matrices.from_sparse if hasattr(matrix, "tocsr") else matrices.from_dense)(matrix, layout)
    names = two_sides(rows, columns, ("row", "column"))[0] if graph.first_side else rows
    return renamed(graph, names, layout.nodes)


def _from_one(count: int) -> list[str]:
    return list(map(str, range(1, count + 1)))


def _names(ids: list[str], labels: Sequence[Any]) -> list[str]:
    """Name nodes by their labels. One that is missing or shared needs the node's id."""
    names = [own if label is None else cells.tidy(str(label)) or own for own, label in zip(ids, labels, strict=True)]
    counts = Counter(names)
    return [name if counts[name] == 1 else f"{name} ({own})" for own, name in zip(ids, names, strict=True)]


def _from_pajek(path: Path, text: str, layout: GraphLayout) -> Graph:
    """networkx reads too little of the format: no project files, lists, two-mode networks or unlisted vertices."""
    labels: list[str | None] = []
    ties: list[tuple[int, int, float, bool]] = []
    section, first_side, row, beside, has_arcs = "", 0, 0, False, False

    def node(word: str) -> int:
        if not word.isdecimal() or not 1 <= int(word) <= len(labels):
            raise ValueError(f"{word!r} is not a vertex from 1 to {len(labels)}")
        return int(word) - 1

    for line, words in _pajek_lines(text):
        try:
            if words[0].startswith("*"):
                section, row = words[0][1:].lower(), 0
                if section not in ("vertices", "arcs", "edges", "arcslist", "edgeslist", "matrix"):
                    beside = section != "network"  # partitions and vectors have vertices of their own
                elif section == "vertices" and not beside:
                    if labels:
                        raise ValueError("a second network starts here: save each in a file of its own")
                    if not (words[1:] and all(map(str.isdecimal, words[1:3])) and int(words[1]) <= _MOST_DECLARED):
                        raise ValueError(f"must give the number of vertices, at most {_MOST_DECLARED:,}")
                    labels, first_side = [None] * int(words[1]), int(words[2]) if words[2:] else 0
            elif beside:
                continue
            elif section == "vertices":
                labels[node(words[0])] = words[1] if words[1:] else None
            elif section == "matrix":
                row += 1
                if len(words) != len(labels) - first_side:
                    raise ValueError(f"the row has {len(words)} cells, and must have {len(labels) - first_side}")
                weights = enumerate(map(cells.number, words), first_side)
                ties += [(node(str(row)), end, weight, True) for end, weight in weights if weight]
            elif section.endswith("list"):
                ties += [(node(words[0]), node(word), 1, section == "arcslist") for word in words[1:]]
            elif section in ("arcs", "edges") and words[1:]:
                weight = cells.number(words[2]) if words[2:] and cells.is_number(words[2]) else 1
                ties.append((node(words[0]), node(words[1]), weight, section == "arcs"))
            else:
                raise ValueError("an edge needs two vertices, below *arcs or *edges")
            has_arcs |= section.startswith("arcs") and not words[0].startswith("*")
        except ValueError as error:
            raise InputError("graph", f"{path}, line {line}: {error}") from None
    table = np.array(ties, float).reshape(-1, 4)
    ends, one_way = table[:, :2].astype(np.int32), table[:, 3] == 1
    if not has_arcs and one_way.any():  # a matrix has a direction only if it is not symmetric
        arcs = set(map(tuple, ends[one_way].tolist()))
        one_way &= not first_side and arcs != {(end, start) for start, end in arcs}
    if layout.bipartite and not first_side:
        raise InputError("bipartite", "a two-mode Pajek file gives its first side's size after the number of vertices")
    second = np.arange(len(labels)) >= first_side if first_side and layout.bipartite is not False else None
    return from_ties(_names(_from_one(len(labels)), labels), ends, table[:, 2], one_way, second, layout, "a Pajek file")


def _pajek_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and line.lstrip()[0] not in "%#":
            yield number, [quoted or bare for quoted, bare in _PAJEK_WORD.findall(line)]

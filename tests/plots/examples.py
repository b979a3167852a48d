import numpy as np
from matplotlib.text import Text

from lacis.data.graph import Nodes
from lacis.idtm.result import to_gaps

AWKWARD = ["<script>x=1</script>", r"$\oops{$", "$a$ & b", "<img src=x>", "back\\", "_é"]


def texts(figure):
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def changed(result, **fields):
    return type(result)(result.record.model_copy(update=fields))


def random_fit(like, nodes, edges, types, **fields):
    """A fit of any size, without the fitting."""
    random = np.random.default_rng(0)
    pairs = np.sort(random.integers(nodes, size=(edges, 2)))
    keys = np.unique(pairs[pairs[:, 0] < pairs[:, 1]] @ [nodes, 1])
    return changed(
        like,
        nodes=Nodes(count=nodes),
        edges=len(keys),
        edge_gaps=to_gaps(keys),
        types=types,
        memberships=random.dirichlet([0.2] * types, nodes),
        connectivity=random.random((types, types)),
        **fields,
    )

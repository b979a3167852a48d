#!/bin/sh
# Install the peers, each in an environment of its own: sh benchmarks/peers/install.sh [PEER...]
# They go in $LACIS_PEERS. graph-tool is not on PyPI, so it needs micromamba.
folder=${LACIS_PEERS:-$HOME/.cache/lacis-peers}
[ $# -gt 0 ] || set -- graph-tool sparsebm probinet pyagrum pgmpy tigramite

packages() {
    "${PYTHON:-python3}" -m venv "$folder/$peer" && "$folder/$peer/bin/pip" install --quiet --no-compile "$@"
}

status=0
for peer in "$@"; do
    case $peer in
    graph-tool) micromamba create --yes --quiet --prefix "$folder/$peer" --channel conda-forge graph-tool-base ;;
    sparsebm) packages sparsebm setuptools "numpy<2" ;;
    probinet) # its own requirements would bring the whole of Jupyter
        packages matplotlib networkx pandas pyyaml scikit-learn seaborn sparse && packages --no-deps probinet ;;
    pyagrum) packages pyagrum pandas ;;
    pgmpy) packages pgmpy ;;
    tigramite) packages tigramite joblib numba scikit-learn ;;
    *) false ;;
    esac || { echo "$peer was not installed" >&2 && status=1; }
done
exit $status

"""The pass over all pairs, beside the most arithmetic that one core was seen to do."""

import re

import numba
import numpy as np

import lacis
from benchmarks.tables import ratio, rounded, table
from benchmarks.timing import apart, end_after, timed, use_one_core
from lacis.idtm import pairs
from lacis.idtm.likelihood import EXACT, FAST
from lacis.idtm.observed import observe
from lacis.lanes import WIDTH, load, spread, total

SEED, LIMIT = 8419, 20
CHAINS = 6
PASSES = 50  # in one timing: a single pass is over before the caches are warm
FLOPS = 6  # for each pair and type: a multiply-add for p, and one for each of the two gradients


@numba.njit(fastmath=True)
def multiply_adds(start, factor, steps):
    """Run independent chains of multiply-adds that touch no memory."""
    a, b, c = load(start, 0, 0), load(start, 1, 0), load(start, 2, 0)
    d, e, f = load(start, 3, 0), load(start, 4, 0), load(start, 5, 0)
    x = spread(factor)
    for _ in range(steps):
        a, b, c, d, e, f = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x, f * x + x
    return total(a + b + c + d + e + f)


def peak(precision, limit):
    """Return the better rate of that loop and of a BLAS product. Which wins depends on the processor's registers."""
    steps, side = 500_000, 512
    start = np.random.default_rng(SEED).random((CHAINS, WIDTH)).astype(precision)
    square = np.ones((side, side), precision)
    multiply_adds(start, precision.type(0.5), 1)
    _, loop = timed(lambda: multiply_adds(start, precision.type(0.5), steps), limit)
    _, blas = timed(lambda: square @ square, limit)
    return max(2 * CHAINS * WIDTH * steps / loop, 2 * side**3 / blas)


def seconds_per_pair(nodes, types, precision, limit):
    drawn = lacis.simulate_idtm(nodes, types, directed=True, degree=20, seed=SEED)
    z = np.ascontiguousarray(drawn.memberships.to_numpy().T)
    observed, u = observe(drawn.graph, None), drawn.connectivity.to_numpy().T @ z
    arguments = observed, u, z, np.empty_like(z), np.empty_like(z), precision
    pairs.sum_pairs(*arguments)
    return timed(lambda: [pairs.sum_pairs(*arguments) for _ in range(PASSES)], limit)[1] / PASSES / observed.pairs


def instructions(assembly):
    """Return how many fused multiply-adds in x86 assembly are packed, by register, and how many are scalar."""
    found = re.findall(r"vfn?m(?:add|sub)\d+([ps])[sd]\s.*%([xyz]mm)\d+", assembly)
    kinds = [f"packed, on `{register}`" if form == "p" else "scalar" for form, register in found]
    return {kind: kinds.count(kind) for kind in sorted({*kinds, "scalar"})}


def inner_loop():
    """Compile the inner loop anew, since numba keeps no assembly for cached code."""
    strip, tiles = pairs._strip, np.zeros((1, 4, WIDTH), FAST)
    fresh = numba.jit(**strip.targetoptions)(strip.py_func)
    fresh((0, 0), tiles, np.zeros((4, 4), FAST), tiles, tiles, tiles)
    return fresh.inspect_asm(fresh.signatures[0])


def measure(nodes, limit):
    use_one_core()
    rows = []
    for precision, sizes in ((FAST, (2, 5, 8, 16)), (EXACT, (5,))):
        most = peak(precision, limit)
        for types in sizes:
            end_after(6 * limit)
            seconds = seconds_per_pair(nodes, types, precision, limit)
            rate = FLOPS * types / seconds
            rows.append(
                [precision.name, types, *map(rounded, (seconds * 1e9, rate / 1e9, most / 1e9)), ratio(most, rate)]
            )
    end_after(limit)
    return rows, instructions(inner_loop())


def section(quick, data):
    nodes = 400 if quick else 2000
    if isinstance(found := apart(measure, nodes, limit=LIMIT), str):
        yield f"No figures: {found}."
        return
    yield table([f"Precision, {nodes:,} nodes", "Q", "ns a pair", "GFLOP/s", "Peak GFLOP/s", "Peak / pass"], found[0])
    yield table(["Fused multiply-adds in the inner loop's x86 assembly", "Instructions"], found[1].items())

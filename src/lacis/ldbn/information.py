"""What sampled networks say of the shared parameters: the prior's score, and the Fisher information."""

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.prior import inclusion, size_weights
from lacis.ldbn.problem import Problem


def side_by_side(first: Floats, second: Floats) -> Floats:
    both = np.zeros((len(first) + len(second),) * 2)
    both[: len(first), : len(first)], both[len(first) :, len(first) :] = first, second
    return both


def prior_scores(problem: Problem, point: Floats, parents: Ints) -> tuple[Floats, Floats]:
    """Return the log prior's derivatives by draw, species and parameter, and the information in one network."""
    prior, everyone = problem.prior, problem.species
    if not prior.parameters:
        return np.zeros((*parents.shape[:2], 0)), np.zeros((0, 0))
    by_block, slopes = prior.slopes(point[len(problem.model.parameters) :])
    odds = problem.odds(by_block, everyone)
    learned = problem.odds(by_block, everyone, np.zeros_like(problem.knowledge.odds)) > 0
    weights = size_weights(odds, problem.room)
    members = np.eye(len(by_block))[prior.blocks]
    expected = (inclusion(odds, problem.room, weights) * learned) @ members  # by target, label and source's block
    centres = np.zeros((len(everyone), len(prior.parameters)))
    for block, inside in enumerate(members.T > 0):
        centres[inside] = expected[inside].reshape(inside.sum(), -1) @ slopes[block].reshape(-1, slopes.shape[-1])

    scores = np.zeros((len(parents), *centres.shape)) - centres
    flat = slopes.reshape(-1, slopes.shape[-1])
    by_cell = np.vstack([flat, np.zeros(flat.shape[1])])  # the last row is for an empty slot, or a given edge
    labels, sources = np.divmod(parents, len(everyone))
    cells = (prior.blocks[:, None] * slopes.shape[1] + labels) * len(by_block) + prior.blocks[sources]
    for slot in np.moveaxis(np.where((parents >= 0) & learned[everyone[:, None], labels, sources], cells, -1), -1, 0):
        scores += by_cell.take(slot, axis=0)

    # Edges are counted as Poisson, less what the cap takes from the variance of each species' total.
    sizes = np.arange(len(weights))
    mean, square = (sizes**power @ weights / weights.sum(0) for power in (1, 2))
    narrowing = (mean - (square - mean**2)).clip(0) / mean.clip(1e-9) ** 2
    totals = (members.T @ expected.reshape(len(everyone), -1)).reshape(-1, 1)
    return scores, flat.T @ (totals * flat) - centres.T @ (narrowing[:, None] * centres)


def informations(
    problem: Problem, point: Floats, parents: Ints, scores: Floats, given: Floats
) -> tuple[Floats, Floats]:
    """Return the information with the network known, and how much of it is lost by not knowing the network.

    `parents` and the model's `scores` go by draw and species; `given` is the model's part of the first.
    """
    of_prior, information = prior_scores(problem, point, parents)
    both = np.concatenate([scores, of_prior], axis=-1)
    spread = (both - both.mean(0)).reshape(both.shape[0] * both.shape[1], -1)
    return side_by_side(given, information), spread.T @ spread / max(len(parents) - 1, 1)

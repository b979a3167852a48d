"""The measures of quality, which are the same for lacis and its peers."""

import numpy as np
from scipy.special import rel_entr
from sklearn.metrics import average_precision_score

FLOOR = 1e-6


def log_loss(outcomes, probabilities):
    p = np.clip(probabilities, FLOOR, 1 - FLOOR)
    return float(np.mean(rel_entr(outcomes, p) + rel_entr(1 - outcomes, 1 - p)))


def loss_saved(outcomes, probabilities, constant):
    """Return the share of a constant probability's log-loss that these probabilities save."""
    return 1 - log_loss(outcomes, probabilities) / log_loss(outcomes, constant)


def loss_saved_at_best(outcomes, probabilities, constant):
    """The same, after the best shrinkage towards the constant: a maximum-likelihood fit is too sure of its zeros."""
    shares = (0, 0.003, 0.01, 0.03, 0.1, 0.3)
    return max(loss_saved(outcomes, (1 - share) * probabilities + share * constant, constant) for share in shares)


def signed_precision(truth, strengths):
    """Return the average precision over every label, source and other target, which are the arrays' three axes."""
    others = ~np.eye(truth.shape[1], dtype=bool)
    return float(average_precision_score(truth[:, others].ravel(), strengths[:, others].ravel()))

"""Find what sites and times have in common, so that habitat and weather are not taken for interaction.

The evidence is what is left once each species' own Markov chain, with and without protection, has been fitted.
"""

from dataclasses import dataclass

import numpy as np

from lacis.arrays import Floats, Ints
from lacis.ldbn.result import LdbnBaselines, LdbnGroups
from lacis.ldbn.transitions import ACTIVE, MISSING, Circumstances, Indices, Transitions

_MOST_PROFILES = 200
_MOST_GRADIENTS = 3
_LONG_SERIES = 15  # transitions: in shorter series, a site's own baseline is confused with persistence
_FALSE_SEASON = 1e-3  # the chance of finding a season in noise
_LONGEST_SEARCH = 2**15  # steps


@dataclass(frozen=True)
class Term:
    """Each row adds `weight * coefficient[level]` to a species' log-odds. Terms of one name share a prior."""

    name: str
    size: int
    levels: Ints
    weights: Floats


def find_baselines(steps: Transitions, sites: int, steps_per_year: int) -> dict[str, Floats]:
    """Return the arrays for `as_record`."""
    residuals, variances = _residuals(steps)
    at, surveyed = steps.at, steps.after != MISSING
    visits = _sums(at.sites, sites, 1.0 * surveyed + (steps.before != MISSING))
    presences = _sums(at.sites, sites, 1.0 * (steps.after == ACTIVE) + (steps.before == ACTIVE))
    common = (presences.sum(0) + 0.5) / (visits.sum(0) + 1)
    excess = (presences - visits * common) / (visits + 0.5) / (common * (1 - common)) ** 0.25
    site_count = len(np.unique(at.sites))
    site_profiles, site_classes, site_gradients = _groups(
        at.sites,
        _scores(at.sites, sites, residuals, variances),
        excess,
        classes=int(np.clip(0.8 * site_count**0.5, 8, 24)),
        singly=len(steps) >= _LONG_SERIES * site_count,
    )
    seen = site_profiles >= 0
    presences, visits = (
        _sums(site_profiles[seen].astype(int), len(site_classes), part[seen]) for part in (presences, visits)
    )

    times, moments = np.unique(at.times, return_inverse=True)
    weather = _scores(moments, len(times), residuals, variances)
    replicated = len(steps) >= 1.5 * len(times)  # at one site, a year's baseline would be that year's outcome
    time_profiles, time_classes, time_gradients = _groups(
        moments, weather * replicated, weather, classes=min(6, max(2, len(times) // 4)), singly=True
    )

    year = steps_per_year or _cycle(at.times - times[0], residuals, variances)
    measured = np.ma.masked_invalid(at.covariates)
    scales = measured.std(0).filled(0)
    return {
        "site_profiles": site_profiles,
        "site_classes": site_classes,
        "site_gradients": site_gradients,
        "occupancy": (presences + 2 * common) / (visits + 2),
        "steps": times.astype(float),
        "time_profiles": time_profiles,
        "time_classes": time_classes,
        "time_gradients": time_gradients,
        "periods": np.array([year / harmonic for harmonic in (1, 2) if year >= 2 * harmonic], float),
        "centres": measured.mean(0).filled(0),
        "scales": np.where(scales > 0, scales, 1),
    }


def as_record(found: dict[str, Floats]) -> LdbnBaselines:
    groups = {f"{of}s": {name: found[f"{of}_{name}"] for name in LdbnGroups.model_fields} for of in ("site", "time")}
    return LdbnBaselines.checked({name: found[name] for name in LdbnBaselines.model_fields if name in found} | groups)


def no_baselines(species: int) -> LdbnBaselines:
    """Return those of one site, where nothing changes with time."""
    one, none = np.zeros(1, np.int32), np.zeros(0)
    alike, even = LdbnGroups(profiles=one, classes=one, gradients=np.zeros((1, 0))), np.full((1, species), 0.5)
    return LdbnBaselines(sites=alike, occupancy=even, steps=one, times=alike, periods=none, centres=none, scales=none)


def time_places(baselines: LdbnBaselines, times: Ints) -> Ints:
    """Return each time's place among the steps that the fit saw, or -1."""
    places = np.searchsorted(baselines.steps, times).clip(max=len(baselines.steps) - 1)
    return np.where(baselines.steps[places] == times, places, -1)


def terms(baselines: LdbnBaselines, at: Circumstances, protection: bool) -> list[Term]:
    """Return the terms for rows whose sites and times the fit has seen. A missing covariate is taken at its mean."""
    found, ones, single = [], np.ones(len(at.sites)), np.zeros(len(at.sites), np.int32)
    for name, groups, members in (
        ("site", baselines.sites, at.sites),
        ("time", baselines.times, time_places(baselines, at.times)),
    ):
        profiles = groups.profiles[members]
        if (classes := int(groups.classes.max()) + 1) > 1:
            found.append(Term(f"{name}_class", classes, groups.classes[profiles], ones))
        if len(groups.classes) > classes:
            found.append(Term(name, len(groups.classes), profiles, ones))
        slopes = enumerate(groups.gradients[members].T, 1)
        found += [Term(f"{name}_gradient_{number}", 1, single, gradient) for number, gradient in slopes]
    for period, name in zip(baselines.periods, ("season", "half_season"), strict=False):
        found += [Term(name, 1, single, wave(2 * np.pi * at.times / period)) for wave in (np.cos, np.sin)]
    if protection:
        found.append(Term("protection", 1, single, np.where(at.protected, 0.5, -0.5)))
    standard = np.nan_to_num((at.covariates - baselines.centres) / baselines.scales)
    return found + [Term(f"covariate_{number}", 1, single, column) for number, column in enumerate(standard.T, 1)]


def _residuals(steps: Transitions) -> tuple[Floats, Floats]:
    residuals, variances = np.zeros(steps.after.shape), np.zeros(steps.after.shape)
    present = steps.after == ACTIVE
    for own, protected in np.ndindex(2, 2):
        rows = ((steps.before == ACTIVE) == own) & (steps.after != MISSING) & (steps.at.protected == protected)[:, None]
        rate = (rows & present).sum(0) / rows.sum(0).clip(1)
        residuals += rows * (present - rate)
        variances += rows * rate * (1 - rate)
    return residuals, variances


def _sums(groups: Indices, size: int, values: Floats) -> Floats:
    sums = np.zeros((size, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums


def _scores(groups: Indices, size: int, residuals: Floats, variances: Floats) -> Floats:
    """Return each group's residual for each species, with a variance of at most about 1 if groups do not differ."""
    return np.asarray(_sums(groups, size, residuals) / np.sqrt(_sums(groups, size, variances) + 0.1))


def _groups(
    members: Indices, scores: Floats, features: Floats, *, classes: int, singly: bool
) -> tuple[Floats, Floats, Floats]:
    """Return the fields of `LdbnGroups`. All share one profile, unless the scores are more than noise."""
    seen = np.unique(members)
    profiles = np.full(len(scores), -1.0)
    profiles[seen], scores = 0, scores[seen]
    cells = max(1, int(np.count_nonzero(scores)))
    noise = np.sqrt(np.count_nonzero(scores, axis=0).max()) + np.sqrt(np.count_nonzero(scores, axis=1).max())
    patterns = int((np.linalg.svd(scores, compute_uv=False) > noise).sum())
    scattered = (scores**2).sum() / cells > 1 + 3 * np.sqrt(2 / cells)
    if len(seen) < 2 or not (patterns or scattered):
        return profiles, np.zeros(1), np.zeros((len(profiles), 0))
    left, sizes, _ = np.linalg.svd(features[seen] - features[seen].mean(0), full_matrices=False)
    gradients = np.zeros((len(profiles), min(max(patterns, 1), _MOST_GRADIENTS, len(seen) - 2)))
    gradients[seen] = left[:, : gradients.shape[1]] * np.sqrt(len(seen))
    found = _k_means((left * sizes)[:, : patterns + 1], classes) if len(seen) > classes else np.arange(len(seen))
    singly &= len(seen) <= _MOST_PROFILES
    profiles[seen] = np.arange(len(seen)) if singly else found
    return profiles, np.array(found if singly else np.arange(found.max() + 1), float), gradients


def _k_means(points: Floats, classes: int) -> Ints:
    """Start from equal slices along the first axis, which needs no random choice."""
    found = np.argsort(np.argsort(points[:, 0], kind="stable")) * classes // len(points)
    for _ in range(50):
        centres = _sums(found, found.max() + 1, points) / np.bincount(found)[:, None]
        nearest = np.unique(((centres**2).sum(1) - 2 * points @ centres.T).argmin(1), return_inverse=True)[1]
        if (nearest == found).all():
            break
        found = nearest
    return found.astype(np.int32)


def _cycle(times: Ints, residuals: Floats, variances: Floats) -> float:
    """Return the period at the peak of all species' summed periodograms, or 0 if noise could give that peak."""
    span, totals = int(times.max()) + 1, variances.sum(0)
    if not (4 <= span <= _LONGEST_SEARCH and totals.any()):
        return 0
    length = 32 * span
    power = np.zeros(length // 2 + 1)
    for series in (_sums(times, span, residuals)[:, totals > 0] / np.sqrt(totals[totals > 0])).T:
        power += np.abs(np.fft.rfft(series, length)) ** 2
    power[:16] = 0  # half a cycle must fit in the series
    species, surprise = np.count_nonzero(totals), np.log(span / _FALSE_SEASON)
    # Noise sums one exponential for each species. This is Wilson and Hilferty's quantile of such a sum.
    limit = species * (1 - 1 / (9 * species) + (np.sqrt(2 * surprise) - 0.6) / (3 * np.sqrt(species))) ** 3
    return length / int(power.argmax()) if power.max() > limit else 0

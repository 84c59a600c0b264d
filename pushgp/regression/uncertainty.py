"""How well the rows fix a formula's constants, to first order and given its form."""

import math
from typing import NamedTuple

import numpy as np

from pushgp.push.threads import raise_operator_failure
from pushgp.regression.anatomy import trace
from pushgp.regression.expressions import Expression, Mark
from pushgp.regression.fitting import ROWS_PER_PACK
from pushgp.regression.guided.sweeps import orthonormal
from pushgp.regression.judge import Judge
from pushgp.regression.losses import SQUARED, typical_residual
from pushgp.regression.samples import Floats

TRACED_ROWS = 2048  # at a time, to bound memory
REFINEMENTS = 6
RESOLUTION = 1e-11  # a direction that the rows fix less well than this, they do not fix


def unknowns_of(expression: Expression) -> list[list[int]]:
    """The points of each constant that is fitted, once constants are marked."""
    groups: dict[int, list[int]] = {}
    for point, _, mark in expression.constants:
        if mark not in (Mark.NEAT, Mark.PINNED):
            groups.setdefault(mark if mark >= Mark.NAMED else -1 - point, []).append(point)
    return list(groups.values())


def slopes_of(expression: Expression, X: Floats, groups: list[list[int]]) -> tuple[Floats, Floats]:
    """A formula's values, and its slopes in each group of points: groups × rows."""
    values, slopes = np.empty(len(X)), np.empty((len(groups), len(X)))
    for start in range(0, len(X), TRACED_ROWS):
        rows = slice(start, min(start + TRACED_ROWS, len(X)))
        count = rows.stop - start
        columns = np.ones((X.shape[1], count + -count % ROWS_PER_PACK))
        columns[:, :count] = X[rows].T
        all_values, all_slopes = trace(expression.genes, columns)
        values[rows] = all_values[-1, :count]
        for group, points in enumerate(groups):
            slopes[group, rows] = all_slopes[points, :count].sum(axis=0)
    raise_operator_failure()
    return values, slopes


class Estimate(NamedTuple):
    """One category's constants. Their covariance is `roots @ roots.T`."""

    values: Floats
    errors: Floats  # infinite where the rows do not fix a constant
    roots: Floats
    scatter: float  # of a row of weight 1; as a share of the value, if noise is proportional
    freedom: float
    digits: float  # the nats that it takes to state the constants as precisely as they matter
    strain: float  # how much larger the squared error is when each row is left out of its own fit


def estimate(
    expression: Expression, judge: Judge, has_error_bars: bool = False, floor: float = 0
) -> Estimate:
    """For a formula that is fitted to a judge of one category. An error counts as at least `floor`.

    With error bars, the weights are their inverse squares, and the residuals are not consulted.
    """
    rows, loss, groups = judge.rows, judge.loss, unknowns_of(expression)
    values = expression.nodes["value"][[points[0] for points in groups]]
    with np.errstate(all="ignore"):
        predicted, slopes = slopes_of(expression, rows.X, groups)
        unit = 1.0 if loss.is_proportional else judge.spread
        heaviest = float(rows.full_weights.max())
        weighting = np.sqrt(rows.full_weights / heaviest)
        weighting /= np.abs(predicted) if loss.is_proportional else unit
        misses = (
            np.log(predicted / rows.y) * predicted if loss.name == "log" else predicted - rows.y
        )
        misses = np.where(weighting > 0, misses * weighting, 0)
        slopes = np.nan_to_num(slopes * weighting, posinf=0, neginf=0)
        sizes = np.abs(slopes).max(axis=1, initial=0)
        sizes[sizes == 0] = 1
        slopes /= sizes[:, None]
        lengths = np.sqrt(np.einsum("ij,ij->i", slopes, slopes))
        roots, is_fixed, leverages, rank = _inverse_root(slopes)

        freedom = rows.count - rank
        squares = float(np.sum(misses**2))
        scatter = math.sqrt(squares / freedom) if freedom > 0 else math.nan
        deviation = scatter * _inefficiency(judge, predicted, misses)
        if has_error_bars:
            scatter, freedom = 1 / (unit * math.sqrt(heaviest)), math.inf
            deviation = scatter if loss is SQUARED else deviation
        deviation = float(np.fmax(deviation, math.sqrt(floor))) if floor else deviation
        roots *= deviation / sizes[:, None]
        errors = np.where(is_fixed, np.hypot.reduce(roots, axis=1, initial=0), np.inf)
        digits = np.log1p(np.abs(values) * sizes * lengths / deviation).sum()
        leverages /= 1 if rows.repeats is None else rows.repeats
        strain = np.sum((misses / (1 - leverages.clip(max=0.999))) ** 2) / squares if squares else 1
    scatter *= unit * math.sqrt(heaviest)
    return Estimate(values, errors, roots, scatter, freedom, float(digits), float(strain))


def refined(expression: Expression, judge: Judge) -> Expression:
    """A least-squares fit, taken further by Gauss-Newton steps without the normal equations.

    Those lose half the digits, which matters where a column is far from zero, as years are.
    """
    rows, groups, best, least = judge.rows, unknowns_of(expression), expression, math.inf
    weighting = np.sqrt(judge.fitting_weights) / judge.spread
    with np.errstate(all="ignore"):
        for _ in range(REFINEMENTS if groups else 0):
            predicted, slopes = slopes_of(expression, rows.X, groups)
            misses, slopes = (rows.y - predicted) * weighting, slopes * weighting
            sizes = np.abs(slopes).max(axis=1).clip(min=1e-300)
            if not (np.sum(misses**2) < least * (1 - 1e-9) and np.isfinite(sizes).all()):
                break
            best, least = expression, float(np.sum(misses**2))
            steps = np.linalg.lstsq((slopes / sizes[:, None]).T, misses, RESOLUTION)[0] / sizes
            step_at = {p: step for group, step in zip(groups, steps, strict=True) for p in group}
            moved = [(p, value + step_at.get(p, 0), mark) for p, value, mark in best.constants]
            expression = best.with_constants(moved)
    return best


def _inverse_root(slopes: Floats) -> tuple[Floats, Floats, Floats, int]:
    """A root of the inverse of the slopes' products, which constants are fixed, leverages, rank."""
    count, rows = slopes.shape
    padded = np.zeros((count, rows + -rows % ROWS_PER_PACK))
    padded[:, :rows] = slopes
    basis = orthonormal(padded)[0]
    triangle = np.zeros((count, count))
    triangle[: len(basis)] = np.einsum("ik,jk->ij", basis, padded)
    _, strengths, directions = np.linalg.svd(triangle)
    is_seen = strengths > RESOLUTION * strengths.max(initial=0)
    is_fixed = np.abs(directions[~is_seen]).max(axis=0, initial=0) < 1e-4
    # An unseen direction gets a vast error, so that an interval that depends on it is vast too.
    roots = directions.T / np.maximum(strengths, RESOLUTION * strengths.max(initial=1))
    return roots, is_fixed, np.einsum("ij,ij->j", basis, basis)[:rows], int(is_seen.sum())


def _inefficiency(judge: Judge, predicted: Floats, misses: Floats) -> float:
    """A loss's standard errors over those of least squares, as for any M-estimate."""
    loss, y = judge.loss, judge.rows.y
    if loss is SQUARED or loss.is_proportional or not misses.any():
        return 1.0
    # The pull's slope is taken over a window, since that of the absolute loss is a spike.
    window = typical_residual(y, predicted) * len(y) ** -0.2
    shifted = np.concatenate([predicted + shift for shift in (-window, 0, window)])
    emphasis = loss.emphasis(np.tile(y, 3), shifted, 1e-6)
    below, pulls, above = (emphasis * (shifted - np.tile(y, 3)) / window).reshape(3, -1)
    ratio = np.sqrt(np.mean(pulls**2) / np.mean(((predicted - y) / window) ** 2))
    return float(abs(ratio / (np.mean(above - below) / 2)))

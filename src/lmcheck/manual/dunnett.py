"""Dunnett's distribution: the largest |t| of k comparisons with a control, which are correlated.

Where the means are independent, comparisons i and j have the correlation λᵢ λⱼ. Given the control's mean they
are then independent, and the tail is one integral (Dunnett, 1955). Covariates and robust errors give other
correlations. The tail is then that of the nearest λ, times a correction that is averaged over fixed points.
"""

import math
from itertools import count as integers
from itertools import islice

import numpy as np
from flint import fmpz

from lmcheck.core.design import Floats
from lmcheck.manual.studentised import Studentised, normal_upper

_INTEGRATED_DIGITS = 10
_SAME = 1e-12  # a difference between correlations that is only rounding
_MOST_SHARED = 0.995  # of λ². Nearer to 1, the integral needs too many nodes
_WIDEST = 39.0  # the chance of a larger normal is too small for a double

_MANY = 20  # comparisons
_SHIFTS = 8  # copies of the points, whose scatter measures the error
_STANDARD_ERRORS = 4  # in the bound on that error
_WANTED_ERROR = 5e-4  # relative
_FIRST_POINTS = 256  # in each copy
_MOST_WORK = 200_000_000  # points times k²
_STEP = 1 / 256
_LOG_WIDTHS = np.arange(-9, math.log(25), _STEP)


class Dunnett(Studentised):
    """``digits`` is the number of significant digits that its tails have."""

    spread = 1.0

    def __init__(self, correlation: Floats, df: float) -> None:
        repeated = np.triu(np.abs(correlation) > 1 - _SAME, 1).any(axis=0)
        correlation = correlation[np.ix_(~repeated, ~repeated)]
        super().__init__(len(correlation) + 1, len(correlation), df)
        self._loadings = loadings(correlation)
        self._correction: Floats | None = None
        self.digits = _INTEGRATED_DIGITS
        if np.abs(correlation - _product(self._loadings)).max() > _SAME:
            if self.pairs > _MANY:  # equal λ share their work, and the correction makes up for the rounding
                self._loadings = np.trunc(self._loadings * 200) / 200
            self._correction, error = _correction(correlation, _product(self._loadings))
            self.digits = min(math.floor(-math.log10(2 * max(error, 1e-9))), 4)

    def _known_variance_upper(self, width: Floats) -> Floats:
        tail = _product_upper(self._loadings, width)
        if self._correction is None:
            return tail
        single = 2 * normal_upper(width)
        corrected = tail * np.interp(np.log(width), _LOG_WIDTHS, self._correction)
        return np.clip(corrected, single, self.pairs * single)


def loadings(correlation: Floats) -> Floats:
    """The λ whose products are near the correlations: λᵢ² = ρᵢⱼ ρᵢₗ / ρⱼₗ, by least squares over j and l."""
    links = correlation - np.eye(len(correlation))
    paths = links @ links
    without = np.trace(paths) - 2 * paths.diagonal()  # the sum of ρⱼₗ², where neither is i
    known = without > 1e-6 * np.trace(paths)
    fitted = (paths * links).sum(axis=1) / np.where(known, without, 1.0)
    squares = np.clip(np.where(known, fitted, np.abs(links).max(axis=1)), 0.0, _MOST_SHARED)
    return np.asarray(np.copysign(np.sqrt(squares), correlation[squares.argmax()]))


def _product(loadings: Floats) -> Floats:
    matrix = np.outer(loadings, loadings)
    np.fill_diagonal(matrix, 1.0)
    return matrix


def _product_upper(loadings: Floats, width: Floats) -> Floats:
    """P(max |Xᵢ| > width) for Xᵢ = λᵢ z + √(1 − λᵢ²) eᵢ, which are independent given z."""
    sizes, repeats = np.unique(np.abs(loadings).round(14), return_counts=True)
    spreads = np.sqrt(1 - sizes**2)
    step = 0.6 * spreads.min() / math.sqrt(1 + math.log(len(loadings)))
    width = np.minimum(width, _WIDEST)[:, None]
    z = np.arange(step / 2, width.max() * sizes.max() + 8, step)  # the integrand is even
    log_within = np.zeros((len(width), len(z)))
    for size, spread, repeat in zip(sizes, spreads, repeats, strict=True):
        outside = normal_upper((width - size * z) / spread) + normal_upper((width + size * z) / spread)
        with np.errstate(divide="ignore"):
            log_within += repeat * np.log1p(-np.minimum(outside, 1.0))
    return np.asarray(-np.expm1(log_within) @ np.exp(-z * z / 2) * (2 * step / math.sqrt(2 * math.pi)))


def _correction(correlation: Floats, product: Floats) -> tuple[Floats, float]:
    """The ratio of the two tails at each width, and a bound on its relative error.

    Both are estimated on the same points, so that most of the error cancels. The points are doubled until the
    bound is small enough, or the work too great.
    """
    k, pair = len(correlation), (correlation, product)
    roots = [_square_root(matrix) for matrix in pair]
    sums = np.zeros((2, _SHIFTS, len(_LOG_WIDTHS)))
    done, wanted = 0, min(_FIRST_POINTS, max(_MOST_WORK // (_SHIFTS * k * k), 16))
    while True:
        points = _normal_points(k, done, wanted)
        for total, matrix, root in zip(sums, pair, roots, strict=True):
            total += _threshold_counts(points, matrix, root)
        own, known = _tails(sums, k)
        ratios = _ratio(own, known)
        error = _STANDARD_ERRORS * float(ratios.std(axis=0, ddof=1).max()) / math.sqrt(_SHIFTS)
        if error < _WANTED_ERROR or 2 * wanted * _SHIFTS * k * max(k, 100) > _MOST_WORK:
            return _ratio(own.sum(axis=0), known.sum(axis=0)), error
        done, wanted = wanted, 2 * wanted


def _square_root(matrix: Floats) -> Floats:
    """The symmetric one, so that like matrices have like roots."""
    variances, axes = np.linalg.eigh(matrix)
    return np.asarray(axes * np.sqrt(np.maximum(variances, 0.0)) @ axes.T)


def _normal_points(k: int, start: int, stop: int) -> Floats:
    """Richtmyer's sequence under each shift, made normal by Box and Muller: by coordinate, shift, point."""
    pairs = (k + 1) // 2
    primes = list(islice((n for n in integers(2) if fmpz(n).is_prime()), 2 * pairs))
    shifts = np.random.default_rng(0).random((2 * pairs, _SHIFTS, 1))
    uniform = (np.sqrt(primes)[:, None, None] * np.arange(start, stop) + shifts) % 1
    radius = np.sqrt(-2 * np.log(np.maximum(np.abs(2 * uniform[1::2] - 1), 1e-300)))
    angle = 2 * np.pi * uniform[::2]
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:k]


def _threshold_counts(points: Floats, correlation: Floats, root: Floats) -> Floats:
    """For each shift, a histogram of log m, where Xⱼ is the largest in size once it exceeds r m.

    Each Xᵢ is ρᵢⱼ Xⱼ + Yᵢ, with Y independent of Xⱼ, and r is the length of the normals that make Y. So Xⱼ is
    the largest when it exceeds every Yᵢ / (1 − ρᵢⱼ) and −Yᵢ / (1 + ρᵢⱼ).
    """
    k, bins = len(root), len(_LOG_WIDTHS)
    X = root @ points.reshape(k, -1)
    squared_lengths = (points * points).sum(axis=0).ravel()
    starts = np.repeat(bins * np.arange(_SHIFTS), points.shape[2])
    counts = np.zeros(_SHIFTS * bins)
    for j in range(k):
        others = np.arange(k) != j
        rho = correlation[others, j, None]
        Y = X[others] - rho * X[j]
        above, below = Y / (1 - rho), Y / (1 + rho)
        r = np.sqrt(np.maximum(squared_lengths - X[j] ** 2, 1e-300))
        # -Y is as likely as Y.
        for threshold in (np.maximum(above, -below).max(axis=0), np.maximum(-above, below).max(axis=0)):
            places = np.rint((np.log(np.maximum(threshold / r, 1e-300)) - _LOG_WIDTHS[0]) / _STEP)
            counts += np.bincount(
                starts + np.clip(places, 0, bins - 1).astype(np.intp), minlength=len(counts)
            )
    return counts.reshape(_SHIFTS, bins)


def _tails(counts: Floats, k: int) -> Floats:
    """From histograms of log m, the tails at each width up to a constant. r is chi, on k − 1 df."""
    bins = len(_LOG_WIDTHS)
    log_r = _STEP * np.arange(-bins, bins)
    log_density = (k - 1) * log_r - np.exp(2 * log_r) / 2
    spectrum = np.fft.rfft(counts, 16384) * np.fft.rfft(np.exp(log_density - log_density.max()), 16384)
    thresholds = np.maximum(np.fft.irfft(spectrum)[..., bins : 2 * bins], 0.0)  # of log r + log m
    widths = np.exp(_LOG_WIDTHS)
    largest = thresholds.cumsum(axis=-1) * widths * np.exp(-widths * widths / 2)
    return np.asarray(largest[..., ::-1].cumsum(axis=-1)[..., ::-1])


def _ratio(own: Floats, known: Floats) -> Floats:
    """At a width of 0 both tails are 1. The error there is taken off, in proportion to the tail."""
    ratio = own / known
    return np.asarray(ratio - (ratio[..., :1] - 1) * known / known[..., :1])

"""Forecasting from a pilot's learning curve the samples needed to reach a score (chapter 19).

The method is to draw many curves that could have produced the pilot, and to see where they cross.

1. **Pool.** Average the seeds, and bin a long curve.
2. **Weigh.** A score is `start + (ceiling - start) * shape(samples / scale)`, plus a random walk,
   plus independent noise. The walk stands for a run's wandering and for what the shape gets wrong.
   Given a shape, a scale and the two noise sizes, the model is linear and Gaussian, so Bayes' rule
   gives each such combination's weight exactly. The prior is hopeful: it expects a ceiling near 1
   until the pilot shows a lower one.
3. **Draw** curves from that posterior, and move each by a draw of the error in the seeds' mean.
4. **Doubt.** Nothing in a pilot shows that its shape will last. So beyond the pilot each curve runs
   on its own clock, whose error has a variance that grows with the logarithm of the extrapolation.
   Real runs stall more often than they spurt, so some curves also pause where the pilot ends.
5. **Read off** where each curve first reaches the target. The middle `LEVEL` of these crossings is
   the interval. Decline if it ends beyond `REACH` times the pilot, or if the score may not rise.

With one seed the forecast is for that run, and with several it is for their population's mean
curve. No pilot can warn of a jump or a plateau that starts after it ends.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pacmarl._arguments import require_between

REACH = 10.0  #: The forecast goes no further than this many times the pilot's samples.
LEVEL = 0.9  #: The share of intervals that are meant to hold the true crossing.

_TAILS = ((1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2)
_BINS, _DRAWS, _FEWEST = 32, 1000, 4
_NO_PICTURE = np.empty(0), np.empty((3, 0))
_CLOCK = 0.25  # the standard deviation of the clock's logarithm, at e times the pilot
_PAUSING, _PAUSE = 1 / 3, 0.5  # the share of runs that pause, and the mean pause in pilots
_NOISES, _WALKS = np.geomspace(0.002, 0.5, 9), np.geomspace(0.002, 2, 7)  # standard deviations
_START, _FULL, _SHORT = (0.5, 0.5), (1, 0.05), (0.6, 0.25)  # Gaussian priors: mean and deviation
# The lag, power and tail that `_rise` takes, the prior of the ceiling, and a prior weight. These
# and the constants above were chosen on the development cases of `benchmarks/forecast.py`.
_SHAPES = np.array(
    [
        (0, 1, -1, *_FULL, 3),  # straight line
        (0, 1, 100, *_FULL, 2),  # exponential
        (0, 1, 1, *_FULL, 1),  # hyperbola
        *[(0, 1, tail, *_FULL, 0.3) for tail in (0.25, 0.5)],  # power laws
        (0, 1, 0.05, 4, 2, 0.2),  # nearly a logarithm, whose ceiling is far above 1
        (0, 0.6, 100, *_FULL, 1),  # fast start
        (0, 1.5, 100, *_FULL, 1),  # slow start
        (0, 2, 1, *_FULL, 1),  # slow start and slow finish
        *[(lag, 1, 100, *_FULL, 1) for lag in (3, 10, 30, 300)],  # logistic
        (0, 1, 100, *_SHORT, 0.2),  # exponential, hyperbola and logistic that level off anywhere
        (0, 1, 1, *_SHORT, 0.02),
        (30, 1, 100, *_SHORT, 0.02),
    ]
)


@dataclass(frozen=True)
class Forecast:
    """The samples needed to reach a score, or the reason why the pilot cannot tell."""

    needed: float | None  #: The median forecast, or None if it declines.
    low: float | None  #: The interval's lower end. If it declines, at most the pilot's size.
    high: float | None  #: The interval's upper end, or None if it declines.
    reason: str | None  #: Why it declines, as a clause that can follow "Cannot tell: ".
    grid: np.ndarray  #: Sample counts from 0 to `REACH` times the pilot. Empty if nothing was fit.
    band: np.ndarray  #: Three rows: the low, middle and high score at each count of `grid`.


def forecast(curves: Sequence[tuple[np.ndarray, np.ndarray]], target: float) -> Forecast:
    """The samples at which the score first reaches `target`, from each seed's (samples, scores).

    Samples increase along a curve, and scores lie in [0, 1]. Curves may differ in length.
    """
    require_between("target", target, 0, 1, "[]")
    curves = [_checked(*curve) for curve in curves]
    if not curves:
        raise ValueError("curves must hold at least one curve, got none")
    counts = np.unique(np.concatenate([samples for samples, _ in curves]))
    too_few = Forecast(None, None, None, "the pilot has too few points", *_NO_PICTURE)
    if len(counts) < 2:
        return too_few
    pilot = float(counts[-1])
    x, table, weights = _pool(curves, counts)
    grid = np.unique(np.r_[x, np.linspace(0, 1, 41), np.geomspace(1, REACH, 60)])
    drawn = _draw(x, table, weights, grid).clip(0)
    if table[:, -1].mean() >= target:  # The fit to a run of perfect scores lies on both sides of 1.
        target = min(target, 0.995)
    crossings = _first_crossings(grid, drawn, target)
    low, needed, high = map(float, np.quantile(crossings, _TAILS, method="inverted_cdf"))
    # The pilot shows nothing between two of its points, so an interval does not end there.
    low = float(x[x <= low].max(initial=0)) if low < x[-1] else low
    high = float(x[x >= high].min()) if high < x[-1] else high
    picture = pilot * grid, np.quantile(drawn, _TAILS, axis=0).clip(0, 1)
    first, last = np.searchsorted(grid, x[[0, -1]])
    if high > 1 and len(x) < _FEWEST:
        return too_few
    if high > 1 and np.quantile(drawn[:, last] - drawn[:, first], _TAILS[0]) <= 0:
        reason = "the score is not clearly rising"
    elif high > 1 and target > 0.99:
        reason = "a curve may approach a perfect score and never reach it"
    elif high > REACH:
        reason = f"the score may level off below the target, or need over {REACH:g} times the pilot"
    else:
        return Forecast(pilot * needed, pilot * low, pilot * high, None, *picture)
    # A stalled run may take off at any time, so "at least" says nothing about what lies beyond.
    return Forecast(None, pilot * min(low, 1) or None, None, reason, *picture)


def _checked(samples: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    samples, scores = np.asarray(samples, dtype=float), np.asarray(scores, dtype=float)
    if samples.ndim != 1 or samples.size == 0 or samples.shape != scores.shape:
        raise ValueError(
            "samples and scores must both have shape (n,) with n >= 1, "
            f"got {samples.shape} and {scores.shape}"
        )
    if not (samples[0] >= 0 and np.all(np.diff(samples) > 0) and np.isfinite(samples[-1])):
        raise ValueError(f"samples must be finite, at least 0 and increasing, got {samples!r}")
    for extreme in (scores.min(), scores.max()):
        require_between("each of scores", float(extreme), 0, 1, "[]")
    return samples, scores


def _pool(
    curves: Sequence[tuple[np.ndarray, np.ndarray]], counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each bin's place as a share of the pilot, each seed's score there, and its weight."""
    ranks = np.arange(len(counts))
    if len(counts) > _BINS:  # Early bins are narrower, since that is where a curve bends most.
        ranks = np.unique(len(counts) * np.arange(_BINS) ** 2 // _BINS**2)
    sums = np.zeros((3, len(curves), len(ranks)))
    for seed, (samples, scores) in enumerate(curves):
        bins = np.searchsorted(counts[ranks], samples, side="right") - 1
        sums[:, seed] = [np.bincount(bins, v, len(ranks)) for v in (None, samples, scores)]
    sizes, places, totals = sums
    x = places.sum(axis=0) / sizes.sum(axis=0)
    mean = totals.sum(axis=0) / sizes.sum(axis=0)
    table = np.empty(sizes.shape)
    # A seed that stops early keeps its distance from the others. Dropping it would bend the mean.
    for done, seed in enumerate(np.argsort([-samples[-1] for samples, _ in curves], kind="stable")):
        seen = sizes[seed] > 0
        at, own = (values[seed, seen] / sizes[seed, seen] for values in (places, totals))
        guide = mean if done else np.interp(x, at, own)
        table[seed] = guide + np.interp(x, at, own - np.interp(at, x, guide))
        mean = (done * mean + table[seed]) / (done + 1)
    return np.minimum(x / counts[-1], 1), table, sizes.sum(axis=0) / sizes.sum(axis=0).mean()


def _rise(x: np.ndarray, models: np.ndarray) -> np.ndarray:
    """The share of the way from start to ceiling at `x`, with a row for each model."""
    scale, lag, power, tail = models.T[:4, :, None]
    time = np.log1p(np.expm1(np.minimum(x / scale, 500)) / (1 + lag))  # x / scale, if lag is 0
    return 1 - np.maximum(1 + time**power / tail, 0) ** -tail


def _draw(x: np.ndarray, table: np.ndarray, weights: np.ndarray, grid: np.ndarray) -> np.ndarray:
    """Curves that could have produced the pilot: a row for each, a column for each of `grid`."""
    rng = np.random.default_rng(0)  # The draws only do an integral, so one pilot gets one answer.
    scales = np.exp(np.arange(np.log(50), np.log(x[x > 0][0].clip(1e-9, 0.01)), -0.1))
    models = np.c_[np.tile(scales, len(_SHAPES)), np.repeat(_SHAPES, len(scales), axis=0)]
    usual, deviation, prior = models.T[4:, :, None]
    # Along these axes the errors are independent, whatever the sizes of the noise and the walk.
    shared = (np.minimum.outer(x, x) - x[0]) / (x[-1] - x[0])
    sizes, axes = np.linalg.eigh(shared * np.sqrt(np.outer(weights, weights)))
    rotate = np.sqrt(weights)[:, None] * axes
    noise, walk = (sd.reshape(-1, 1) for sd in np.meshgrid(_NOISES, _WALKS))
    wandering = walk**2 * sizes.clip(0)
    precision = 1 / (noise**2 + wandering)

    # Now y = a u + b v + errors, where a and b are the start and the ceiling in standard units.
    rise = _rise(x, models)
    u, v = _START[1] * (1 - rise) @ rotate, deviation * rise @ rotate
    y = (table.mean(axis=0) - _START[0] * (1 - rise) - usual * rise) @ rotate
    uu, uv, vv, uy, vy, yy = (p @ precision.T for p in (u * u, u * v, v * v, u * y, v * y, y * y))
    uu += 1
    vv, vy = 1 + vv - uv**2 / uu, vy - uv * uy / uu  # for b, once a is integrated out
    fit = np.log(precision).sum(axis=1) - np.log(uu * vv) - yy + uy**2 / uu + vy**2 / vv
    # A large walk could explain away any rise, so the prior prefers small ones.
    total = np.cumsum(np.exp((fit - fit.max()) / 2) * prior / walk.T)
    chosen = np.searchsorted(total, total[-1] * (np.arange(_DRAWS) + 0.5) / _DRAWS)
    i, j = np.unravel_index(chosen, fit.shape)
    b = rng.normal(vy[i, j] / vv[i, j], vv[i, j] ** -0.5)[:, None]
    a = rng.normal((uy[i, j] - uv[i, j] * b[:, 0]) / uu[i, j], uu[i, j] ** -0.5)[:, None]
    share = wandering[j] * precision[j]
    wander = rng.normal(share * (y[i] - a * u[i] - b * v[i]), np.sqrt(share) * noise[j])
    wander = wander @ axes.T / np.sqrt(weights)

    if (seeds := len(table)) > 1:  # Student's error in the mean of the seeds' levels and slopes
        lines = np.polyfit(x, (table - table.mean(axis=0)).T, 1, w=np.sqrt(weights))
        errors = rng.normal(size=(_DRAWS, seeds)) @ lines.T @ np.vander(x, 2).T
        freedom = max(seeds - 1, 3)  # or two good seeds would get no answer where one does
        spread = rng.chisquare(freedom, (_DRAWS, 1)) / freedom
        wander += errors / np.sqrt(seeds * (seeds - 1) * spread)

    doubt = _CLOCK * np.sqrt(np.log(grid.clip(1))) * rng.normal(size=(_DRAWS, 1))
    pause = rng.exponential(_PAUSE, (_DRAWS, 1)) * (rng.random((_DRAWS, 1)) < _PAUSING)
    rise = _rise(np.maximum(grid * np.exp(doubt) - pause, grid.clip(0, 1)), models[i])
    start, ceiling = _START[0] + _START[1] * a, usual[i] + deviation[i] * b
    join = np.array([np.interp(grid, x, unit) for unit in np.eye(len(x))])
    return start + (ceiling - start) * rise + wander @ join


def _first_crossings(grid: np.ndarray, drawn: np.ndarray, target: float) -> np.ndarray:
    """Where each row, joined by straight lines, first reaches `target`; infinity if it does not."""
    reached = drawn >= target
    crossings = np.where(reached[:, 0], 0, np.inf)
    rows = np.flatnonzero(reached.any(axis=1) & ~reached[:, 0])
    after = reached[rows].argmax(axis=1)
    below, above = drawn[rows, after - 1], drawn[rows, after]
    crossings[rows] = grid[after] - np.diff(grid)[after - 1] * (above - target) / (above - below)
    return crossings

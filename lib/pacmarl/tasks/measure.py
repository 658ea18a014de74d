"""Measuring a sample complexity by simulation, and how it scales."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
import scipy  # which loads scipy.stats on first use, and spares the commands half a second
from numpy.typing import ArrayLike, NDArray

from pacmarl._arguments import plain_numbers, require_between, require_count

# Sample sizes are tried on a geometric ladder whose rungs are about 2% apart.
_RUNGS_PER_DOUBLING = 32
# The chance that an interval misses on each side.
_TAIL = 0.025


@dataclass(frozen=True)
class Estimate:
    """A measured `value` with an approximate 95% confidence interval from `low` to `high`."""

    value: float
    low: float
    high: float


@plain_numbers
def measure_samples(
    simulate: Callable[..., ArrayLike],
    eps: float,
    delta: float,
    *,
    gaps: ArrayLike | None = None,
    trials: int = 1000,
    limit: int = 10**8,
    seed: int = 0,
) -> Estimate:
    r"""The least `n` at which regret exceeds `eps` with probability at most `delta`, at every gap.

    `simulate(n=..., gap=..., trials=..., seed=...)` returns one regret for each trial; give a task
    its other settings with `functools.partial`. Failure is assumed to grow rarer as `n` grows. The
    search gives up with a `ValueError` beyond `limit` samples.

    The hardest gap shrinks with `eps`, so the default `gaps` are 16 values from
    :math:`0.51\varepsilon` to :math:`6\varepsilon`, capped at 1/2. The interval covers the error of
    simulation. It does not cover gaps that were not tried, which can be somewhat harder.

    >>> tasks.measure_samples(tasks.independent_regret, eps=0.1, delta=0.1)
    Estimate(value=170, low=129, high=181)
    """
    require_between("eps", eps, 0, 1)
    require_between("delta", delta, 0, 1)
    require_count("trials", trials, least=int(np.ceil(np.log(_TAIL) / np.log1p(-delta))))
    require_count("limit", limit)
    require_count("seed", seed, least=0)
    if gaps is None:
        gaps = np.unique(np.minimum(eps * np.geomspace(0.51, 6, 16), 0.5))
    tried = _positive_numbers("gaps", gaps, least=1)

    @cache
    def failures(n: int, index: int) -> int:
        stream = int(np.random.SeedSequence(seed, spawn_key=(n, index)).generate_state(1)[0])
        regrets = np.asarray(simulate(n=n, gap=float(tried[index]), trials=trials, seed=stream))
        if regrets.shape != (trials,) or np.isnan(regrets).any():
            raise ValueError(f"simulate must return {trials} numbers, got {regrets!r}")
        return int(np.sum(regrets > eps))

    # Middling gaps are usually the hardest, and one failing gap settles the question.
    order = sorted(range(len(tried)), key=lambda index: abs(index - len(tried) / 2))

    def bracket(allowed: float) -> tuple[int, int]:
        return _first_success(lambda n: all(failures(n, i) <= allowed for i in order), limit)

    # Any one gap can show that n is too small, so that side of the interval shares its error among
    # the gaps. To show that n suffices the hardest gap must pass too, which needs no such sharing.
    too_few, _ = bracket(scipy.stats.binom.isf(_TAIL / len(tried), trials, delta))
    _, value = bracket(delta * trials)
    _, enough = bracket(scipy.stats.binom.ppf(_TAIL, trials, delta) - 1)
    return Estimate(value, too_few + 1, enough)


def log_log_slope(x: ArrayLike, y: ArrayLike) -> Estimate:
    """The exponent :math:`p` of the power law :math:`y = c x^p` that fits best on logarithmic axes.

    The interval is Student's, from the scatter about the line, so it needs three points or more.

    >>> round(tasks.log_log_slope([1, 2, 4, 8], [3, 12, 48, 192]).value, 6)
    2.0
    """
    xs, ys = _positive_numbers("x", x, least=3), _positive_numbers("y", y, least=3)
    if len(xs) != len(ys):
        raise ValueError(f"x and y must have the same length, got {len(xs)} and {len(ys)}")
    if np.ptp(xs) == 0:
        raise ValueError(f"x must hold at least two different values, got {x!r}")
    (slope, _), covariance = np.polyfit(np.log(xs), np.log(ys), 1, cov=True)
    margin = scipy.stats.t.isf(_TAIL, len(xs) - 2) * np.sqrt(covariance[0, 0])
    return Estimate(float(slope), float(slope - margin), float(slope + margin))


def _first_success(succeeds: Callable[[int], bool], limit: int) -> tuple[int, int]:
    """Neighbouring sample sizes of which the first fails (or is 0) and the second succeeds."""

    def size(rung: int) -> int:
        return 0 if rung < 0 else min(round(2 ** (rung / _RUNGS_PER_DOUBLING)), limit)

    # Climb from below, since a simulator's cost may grow with n.
    bottom, top = 0, 0
    while not succeeds(size(top)):
        if size(top) == limit:
            raise ValueError(f"regret is still above eps too often at limit = {limit} samples")
        bottom, top = top + 1, top + _RUNGS_PER_DOUBLING
    first = bisect_left(range(top), True, lo=bottom, key=lambda rung: succeeds(size(rung)))
    return size(first - 1), size(first)


def _positive_numbers(name: str, values: ArrayLike, least: int) -> NDArray[np.float64]:
    numbers = np.asarray(values, dtype=float)
    positive = np.all(np.isfinite(numbers) & (numbers > 0))
    if numbers.ndim != 1 or len(numbers) < least or not positive:
        raise ValueError(
            f"{name} must be a list of {least} or more positive numbers, got {values!r}"
        )
    return numbers

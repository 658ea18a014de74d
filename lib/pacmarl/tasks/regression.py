"""Su and Wu's noisy-arithmetic regression, and its least-squares learners."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pacmarl._arguments import (
    plain_numbers,
    require_between,
    require_choice,
    require_count,
    require_positive,
)

VIEWS = ("all", "own", "own+predicted", "own+true", "all+true")
VALIDATION_POINTS = 200
TEST_POINTS = 1000

# A fit maps inputs (models, points, width) and targets (models, points, outputs) to predictions.
Fit = Callable[[np.ndarray, np.ndarray], np.ndarray]


@plain_numbers
@dataclass(frozen=True)
class NoisyArithmetic:
    r"""A regression task with one output for each of `agents` agents (Definition 8.1).

    .. math:: y_i = w_i^\top x_i + \lambda \bar y_{<i} + e_i

    Here :math:`\lambda` is `dependence`, and :math:`\bar y_{<i}` the mean of the earlier outputs.
    Each :math:`x_i` has `features` standard normal entries, :math:`w_i` has a random direction and
    squared length `signal`, and :math:`e_i` is normal with variance `noise`.

    A learner's `sees` argument says what it may read to predict :math:`y_i`: `"all"` of :math:`x`
    or only its `"own"` block :math:`x_i`. `"own+predicted"` adds the mean of the earlier
    predictions, and `"own+true"` and `"all+true"` add :math:`\bar y_{<i}`.
    """

    agents: int = 4
    features: int = 8
    dependence: float = 0.0
    signal: float = 8.0
    noise: float = 1.0

    def __post_init__(self) -> None:
        require_count("agents", self.agents)
        require_count("features", self.features)
        require_between("dependence", self.dependence, 0, 1, "[]")
        require_positive("signal", self.signal)
        require_between("noise", self.noise, 0, math.inf, "[)")

    @property
    def mixing(self) -> np.ndarray:
        r"""The matrix :math:`M` with :math:`y_i = \sum_j M_{ij} (w_j^\top x_j + e_j)`."""
        earlier = np.tri(self.agents, k=-1)
        averaging = earlier / np.maximum(earlier.sum(axis=1, keepdims=True), 1)
        return np.linalg.inv(np.eye(self.agents) - self.dependence * averaging)

    @plain_numbers
    def sample(self, points: int, trials: int = 1, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
        """Draw `x` (trials, points, agents, features) and `y`; each trial has its own weights."""
        require_count("points", points)
        require_count("trials", trials)
        require_count("seed", seed, least=0)
        for_weights, for_inputs, for_noise = np.random.default_rng(seed).spawn(3)
        weights = for_weights.standard_normal((trials, self.agents, self.features))
        weights *= math.sqrt(self.signal) / np.linalg.norm(weights, axis=-1, keepdims=True)
        # Points come first, so that a larger sample extends a smaller one with the same seed.
        x = for_inputs.standard_normal((points, *weights.shape)).swapaxes(0, 1)
        noise = for_noise.normal(0, math.sqrt(self.noise), (points, trials, self.agents))
        local = np.einsum("tnkp,tkp->tnk", x, weights) + noise.swapaxes(0, 1)
        return x, local @ self.mixing.T


# Every learner gets the same test points, validation points and training points, in that order.
TEST = slice(TEST_POINTS)
VALIDATION = slice(TEST_POINTS, TEST_POINTS + VALIDATION_POINTS)
TRAINING = slice(TEST_POINTS + VALIDATION_POINTS, None)


def learner_errors(
    task: NoisyArithmetic, sees: str, samples: int, trials: int, seed: int, fit: Fit
) -> np.ndarray:
    """Fit one model to all the outputs if it sees "all", else one to each output."""
    require_choice("sees", sees, VIEWS)
    require_count("samples", samples)
    x, y = task.sample(TRAINING.start + samples, trials, seed)
    whole = x.reshape(*y.shape[:2], -1)
    if sees == "all":
        predicted = fit(whole, y)
    elif sees == "own":  # no agent waits for another, so they can share one batch
        batch = fit(np.vstack(np.unstack(x, axis=2)), np.vstack(np.unstack(y, axis=2))[..., None])
        predicted = np.dstack(np.split(batch, task.agents))
    else:
        predicted = np.empty_like(y)
        history = y if sees.endswith("+true") else predicted
        for i in range(task.agents):
            inputs = whole if sees.startswith("all") else x[:, :, i]
            if i > 0:
                inputs = np.dstack([inputs, history[..., :i].mean(axis=-1)])
            predicted[..., [i]] = fit(inputs, y[..., [i]])
    return ((predicted - y)[:, TEST] ** 2).mean(axis=1)


@plain_numbers
def least_squares_errors(
    task: NoisyArithmetic, sees: str, samples: int, trials: int = 200, seed: int = 0
) -> np.ndarray:
    """The test mean squared error of least squares, for each trial (row) and output (column).

    With fewer samples than inputs, the fit is the one with the shortest weights.
    """

    def fit(inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        return inputs @ (np.linalg.pinv(inputs[:, TRAINING]) @ targets[:, TRAINING])

    return learner_errors(task, sees, samples, trials, seed, fit)


@plain_numbers
def least_squares_risk(task: NoisyArithmetic, sees: str, samples: int) -> np.ndarray:
    """The exact expectation of `least_squares_errors` for each output (Corollary 8.3).

    With :math:`q` inputs that leave the variance :math:`v` unexplained, it is
    :math:`v (n - 1)/(n - q - 1)`. So it needs two more samples than inputs. `"own+predicted"` has
    no closed form.

    >>> tasks.least_squares_risk(tasks.NoisyArithmetic(agents=2, features=8), "own", samples=25)
    array([1.5, 1.5])
    """
    require_choice("sees", sees, [view for view in VIEWS if view != "own+predicted"])
    width = np.full(task.agents, task.features * (task.agents if sees.startswith("all") else 1))
    gain = (task.mixing**2).sum(axis=1)
    if sees.endswith("+true"):
        width[1:] += 1
        gain = np.ones(task.agents)
    require_count("samples", samples, least=int(width.max()) + 2)
    unexplained = task.noise * gain + (task.signal * (gain - 1) if sees == "own" else 0)
    return unexplained * (samples - 1) / (samples - width - 1)

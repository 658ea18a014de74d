"""The record of one run: what any agent earned, and what R-max learned."""

from dataclasses import dataclass

import numpy as np

from pacmarl._arguments import plain_numbers, require_count


@dataclass(frozen=True, eq=False)
class Trace:
    """Single steps of a run: `steps` numbers them from 0, and the other arrays run alongside.

    In a meta-game, `opponent_rewards` is what the opponent earned, and each row of `opponent` is
    its memory before the step, such as a Q-learner's table or a gradient learner's five logits.
    """

    steps: np.ndarray
    states: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    next_states: np.ndarray
    opponent_rewards: np.ndarray
    opponent: np.ndarray


@dataclass(frozen=True, eq=False)
class _Earnings:
    times: np.ndarray
    totals: np.ndarray
    opponent_totals: np.ndarray

    @property
    def steps(self) -> int:
        """The length of the run."""
        return int(self.times[-1])

    @property
    def total_reward(self) -> float:
        """The sum of all the run's rewards, undiscounted."""
        return float(self.totals[-1])

    @property
    def mean_reward(self) -> float:
        """The reward per step over the whole run."""
        return self.total_reward / self.steps

    @property
    def final_reward(self) -> float:
        """The reward per step over the last fifth of the run."""
        return self._last_fifth(self.totals)

    @property
    def opponent_final_reward(self) -> float:
        """The opponent's reward per step over the last fifth of the run."""
        return self._last_fifth(self.opponent_totals)

    @plain_numbers
    def curve(self, bins: int = 50, log: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """A learning curve: the step at which each bin ends, and the reward per step within it.

        The bins have equal widths, on a logarithmic axis if `log`. Their ends are moved to
        recorded times, so that every mean is exact, and bins narrower than the record merge.
        """
        require_count("bins", bins)
        counts = np.arange(1, bins + 1)
        ends = self.steps ** (counts / bins) if log else self.steps * counts // bins
        edges = np.union1d(0, np.searchsorted(self.times, ends))
        return self.times[edges[1:]], np.diff(self.totals[edges]) / np.diff(self.times[edges])

    def _last_fifth(self, totals: np.ndarray) -> float:
        start = np.searchsorted(self.times, 4 * self.steps // 5)
        return float((totals[-1] - totals[start]) / (self.steps - self.times[start]))


@dataclass(frozen=True, eq=False)
class History(_Earnings):
    """What an agent earned in `play`, in the world's own units.

    `totals[t]` is the reward of the first `t` steps, and `times` lists every `t`.
    `opponent_totals` is the same for a meta-game's opponent, and zero elsewhere.
    """

    trace: Trace

    def __repr__(self) -> str:
        return (
            f"History(steps={self.steps}, mean_reward={self.mean_reward:.4g}, "
            f"final_reward={self.final_reward:.4g})"
        )


@dataclass(frozen=True, eq=False)
class Run(_Earnings):
    """What R-max earned and learned. Rewards and values are in the environment's own units.

    `totals[i]` is the reward of the first `times[i]` steps, at a few hundred times from 0 to the
    end; `opponent_totals` is the same for a meta-game's opponent, and zero in an MDP.

    The tables have shape (S, A). `visits` counts every try of a pair. `known_at` is the number of
    steps after which it became known, or infinity, so the known set after `t` steps is
    `known_at <= t`; `total_when_known` is the reward up to that moment, or NaN. `q_values` is the
    final plan.
    """

    visits: np.ndarray
    known_at: np.ndarray
    total_when_known: np.ndarray
    q_values: np.ndarray
    trace: Trace

    def __repr__(self) -> str:
        return (
            f"Run(steps={self.steps}, mean_reward={self.mean_reward:.4g}, "
            f"final_reward={self.final_reward:.4g}, known={self.known.sum()}/{self.known.size})"
        )

    @property
    def known(self) -> np.ndarray:
        """Which pairs were known at the end, shape (S, A)."""
        return np.isfinite(self.known_at)

    @property
    def policy(self) -> np.ndarray:
        """The first best action of each state under the final plan, shape (S,).

        The plan is optimistic, so where a pair is not yet `known` this may be an action to explore.
        """
        return self.q_values.argmax(axis=1)

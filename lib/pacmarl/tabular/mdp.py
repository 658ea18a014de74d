"""A finite MDP, and the optimistic copy of it in which only some pairs are known."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pacmarl._arguments import plain_numbers, require_between
from pacmarl.tabular._checks import distributions, finite_array, require_shape
from pacmarl.tabular._env import MDPWorld


@plain_numbers
@dataclass(frozen=True, eq=False)
class MDP:
    """A discounted MDP with :math:`S` states and :math:`A` actions (Definition 11.1).

    `transitions[s, a]` is the distribution of the next state, shape (S, A, S). `rewards[s, a]` is
    any finite number, shape (S, A). `gamma` is in :math:`[0, 1)`, and `start` is the distribution
    of the first state, shape (S,). Nested lists will do; the MDP keeps read-only copies. For a
    variant, use `dataclasses.replace(mdp, gamma=0.9)`.

    `terminal` lists the states in which an episode ends. They are worth 0: whatever their rows
    held, the MDP makes them stay where they are and pay nothing. No learner spends a step in one.

    >>> moves = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]  # action 0 stays, and action 1 switches
    >>> mdp = tabular.MDP(moves, rewards=[[0, 0], [1, 0]], gamma=0.9, start=[1, 0])
    >>> tabular.evaluate_policy(mdp, [1, 0])  # go to state 1, and stay
    array([ 9., 10.])
    """

    transitions: np.ndarray
    rewards: np.ndarray
    gamma: float
    start: np.ndarray
    terminal: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        require_between("gamma", self.gamma, 0, 1, "[)")
        transitions = finite_array("transitions", self.transitions)
        rewards, start = finite_array("rewards", self.rewards), finite_array("start", self.start)
        shape = transitions.shape
        if len(shape) != 3 or shape[0] != shape[2] or 0 in shape:
            raise ValueError(f"transitions must have shape (S, A, S) with S, A >= 1, got {shape}")
        require_shape("rewards", rewards, shape[:2])
        require_shape("start", start, shape[:1])
        object.__setattr__(self, "terminal", _terminal_states(self.terminal, start))
        if self.terminal:
            ends = np.isin(range(len(start)), self.terminal)[:, None]
            transitions = np.where(ends[..., None], np.eye(len(start))[:, None], transitions)
            rewards = finite_array("rewards", np.where(ends, 0, rewards))
        object.__setattr__(self, "transitions", distributions("transitions", transitions))
        object.__setattr__(self, "rewards", rewards)
        object.__setattr__(self, "start", distributions("start", start))

    @property
    def states(self) -> int:
        """The number of states, :math:`S`."""
        return self.rewards.shape[0]

    @property
    def actions(self) -> int:
        """The number of actions, :math:`A`."""
        return self.rewards.shape[1]

    @plain_numbers
    def env(self, episode_length: int | None = None) -> Any:
        """The MDP as an environment with Gymnasium's `reset` and `step`.

        It is a `gymnasium.Env` if Gymnasium is installed. An episode is terminated in a terminal
        state, and truncated after `episode_length` steps. A step pays the pair's mean reward, so a
        converted FrozenLake pays 1/3 for a try beside the goal, whether or not it arrives.

        >>> env = tabular.combination_lock(length=2, actions=1).env(episode_length=2)
        >>> env.reset(seed=0), env.step(0), env.step(0)
        ((0, {}), (1, 0.0, False, False, {}), (1, 1.0, False, True, {}))
        """
        return MDPWorld(self, episode_length)


def require_mdp(mdp: object) -> None:
    if not isinstance(mdp, MDP):
        raise ValueError(
            f"mdp must be an MDP, got {type(mdp).__name__}; games go to shaping.shape, and "
            "Gymnasium's worlds to tabular.from_gymnasium"
        )


def _terminal_states(terminal: ArrayLike, start: np.ndarray) -> tuple[int, ...]:
    states = np.ravel(sorted(terminal) if isinstance(terminal, set) else terminal)
    if states.dtype == bool and states.shape == start.shape:
        states = np.flatnonzero(states)
    # A mask of 0s and 1s would repeat a number.
    if states.dtype == bool or np.isin(range(len(start)), states).sum() != len(states):
        raise ValueError(
            f"terminal must list different states from 0 to {len(start) - 1}, or be a boolean "
            f"mask, got {terminal!r:.80}"
        )
    states = states.astype(int)
    if (begun := states[start[states] > 0]).size:
        raise ValueError(f"start must give no chance to a terminal state, such as {begun[0]}")
    return tuple(states.tolist())


@plain_numbers
def known_mdp(mdp: MDP, known: ArrayLike, r_max: float | None = None) -> MDP:
    r"""The MDP :math:`M_{\mathcal K}` of Definition 12.2, and of Fung et al.'s Definition 4.1.

    It agrees with `mdp` where the boolean (S, A) array `known` is true. Every other pair stays
    where it is and pays `r_max`, by default the largest reward of `mdp`.
    """
    known = np.asarray(known)
    require_shape("known", known, mdp.rewards.shape)
    if known.dtype != bool:
        raise ValueError(f"known must hold booleans, such as visits >= m, got {known.dtype}")
    r_max = mdp.rewards.max() if r_max is None else r_max
    require_between("r_max", r_max, mdp.rewards.max(), np.inf, "[)")
    stay = np.eye(mdp.states)[:, None, :]
    return replace(
        mdp,
        transitions=np.where(known[..., None], mdp.transitions, stay),
        rewards=np.where(known, mdp.rewards, r_max),
    )

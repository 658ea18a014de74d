"""Tasks in which a learner has to find hidden bits, and whose regret is known exactly.

A prompt shows one of `contexts` equally likely contexts. Behind each pair of a context and an
agent lies a hidden bit, and the rewarded token equals it with probability 1/2 + `gap`. A wrong
guess therefore costs 2 * gap whenever it is used. The learners here treat 0 and 1 alike and toss
a coin on a tie, so their regret has the same law whatever the hidden bits are.
"""

import numpy as np
import scipy  # which loads scipy.stats on first use
from numpy.typing import ArrayLike, NDArray

from pacmarl._arguments import plain_numbers, require_between, require_count

# Rollouts are simulated in blocks of about this many tokens, so memory does not grow with trials.
_BLOCK_TOKENS = 500_000


@plain_numbers
def majority_error(votes: ArrayLike, gap: float) -> NDArray[np.float64]:
    """The chance that a majority of `votes` votes, each right with chance `1/2 + gap`, is wrong.

    A coin settles ties. `votes` may be an array.
    """
    require_between("gap", gap, 0, 0.5, "[]")
    counts = np.asarray(votes)
    is_finite = counts.dtype.kind in "iuf" and np.isfinite(counts).all()
    if not is_finite or np.any((counts < 0) | (counts != counts.round())):
        raise ValueError(f"votes must be whole numbers of at least 0, got {votes!r}")
    distinct, position = np.unique(counts.astype(float), return_inverse=True)
    # The last of an even number of votes breaks as many correct majorities as it mends wrong ones.
    minority = np.maximum(np.ceil(distinct / 2) - 1, 0)
    # The quicker bdtr and betainc of scipy.special go wrong from 1e7 and 1e12 votes.
    wrong = scipy.stats.binom.cdf(minority, 2 * minority + 1, 0.5 + gap)
    errors = np.where(distinct == 0, 0.5, wrong)
    return errors[position]


@plain_numbers
def independent_regret(
    n: int, gap: float, *, agents: int = 1, contexts: int = 1, trials: int = 1000, seed: int = 0
) -> NDArray[np.float64]:
    """The regret of ERM on `n` prompts, in each of `trials` runs, on the exam of chapter 4.

    A prompt shows one of `contexts` equally likely contexts, and each agent guesses its own hidden
    bit for that context. The rewarded token equals the bit with probability `1/2 + gap`.

    Each agent has `contexts` parameters and its own reward, so every prompt casts one vote for each
    agent. With one agent this is the basic task of dimension `contexts`.
    """
    rng = start_simulation(n, gap, agents, contexts, trials, seed)
    votes = share_prompts(n, contexts, trials, rng)
    wrong = rng.binomial(agents, majority_error(votes, gap))
    return 2 * gap * wrong.mean(axis=1) / agents


@plain_numbers
def relay_regret(
    n: int, gap: float, *, agents: int = 1, contexts: int = 1, trials: int = 1000, seed: int = 0
) -> NDArray[np.float64]:
    """The regret of ERM on `n` prompts, in each of `trials` runs, when agents copy each other.

    A prompt names one agent at random. Those before it toss coins, it guesses its bit, and those
    after it repeat the guess. All are rewarded for matching the same noisy bit. The agents have the
    same sizes as in `independent_regret`, but a prompt teaches only one of them (Proposition 4.5).
    """
    rng = start_simulation(n, gap, agents, contexts, trials, seed)
    votes = share_prompts(n, agents * contexts, trials, rng).reshape(trials, contexts, agents)
    wrong = rng.random(votes.shape) < majority_error(votes, gap)
    share_of_rewards = np.arange(agents, 0, -1) / agents
    return 2 * gap * (wrong * share_of_rewards).mean(axis=(1, 2))


@plain_numbers
def average_feedback_regret(
    n: int, gap: float, *, agents: int = 1, contexts: int = 1, trials: int = 1000, seed: int = 0
) -> NDArray[np.float64]:
    """The regret on the task of `independent_regret` if `n` rollouts reveal only mean rewards.

    The learner writes uniformly random tokens, and for each bit picks the token that is positively
    correlated with the mean reward. Every token is simulated, so time grows as
    `n * agents * trials`. Theorem 7.8 gives the price of this feedback.
    """
    rng = start_simulation(n, gap, agents, contexts, trials, seed)
    rollouts = share_prompts(n, contexts, trials, rng).ravel()
    rows = max(1, _BLOCK_TOKENS // (agents * max(1, rollouts.max())))
    wrong = [
        _wrong_correlations(rollouts[first : first + rows], gap, agents, rng)
        for first in range(0, len(rollouts), rows)
    ]
    return 2 * gap * np.concatenate(wrong).reshape(trials, contexts).mean(axis=1) / agents


def start_simulation(
    n: int, gap: float, agents: int, contexts: int, trials: int, seed: int
) -> np.random.Generator:
    """Check the arguments that all the simulators share, and return their random stream."""
    require_count("n", n, least=0)
    require_between("gap", gap, 0, 0.5, "[]")
    require_count("agents", agents)
    require_count("contexts", contexts)
    require_count("trials", trials)
    require_count("seed", seed, least=0)
    return np.random.default_rng(seed)


def share_prompts(n: int, kinds: int, trials: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """How many of n prompts are of each equally likely kind, with shape (trials, kinds)."""
    return rng.multinomial(n, np.full(kinds, 1 / kinds), size=trials)


def _wrong_correlations(
    rollouts: NDArray[np.int64], gap: float, agents: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """For each count of rollouts in one context, how many of the agents' bits come out wrong."""
    shape = (agents, len(rollouts), int(rollouts.max()))
    # Tokens are -1 and +1 here, and every hidden bit is +1.
    coins = rng.integers(0, 2, shape, dtype=bool)
    tokens = 2 * coins.view(np.int8) - 1
    rewarded = rng.random(shape, dtype=np.float32) < 0.5 + gap
    centred_total = 2 * (coins == rewarded).sum(axis=0, dtype=np.int32) - agents
    centred_total *= np.arange(shape[2]) < rollouts[:, None]
    correlation = np.einsum("krt,rt->kr", tokens, centred_total)
    return (correlation + rng.uniform(-0.5, 0.5, correlation.shape) < 0).sum(axis=0)

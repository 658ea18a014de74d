"""The plain loop, in which any agent plays in any world."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from pacmarl._arguments import plain_numbers, require_count, require_methods, require_positive
from pacmarl._progress import progress
from pacmarl.tabular._checks import require_memory
from pacmarl.tabular._env import World
from pacmarl.tabular.agents import require_fit
from pacmarl.tabular.mdp import MDP, require_mdp
from pacmarl.tabular.planning import evaluate_policy, value_iteration
from pacmarl.tabular.run import History, Trace


class Agent(Protocol):
    """What `play` asks of an agent. Any object with these two methods will do.

    For `bad_steps` it also needs `policy()`, which returns what it would now do in every state, in
    either form that `evaluate_policy` takes.
    """

    @abstractmethod
    def act(self, state: int, rng: np.random.Generator) -> int:
        """Choose an action, with any randomness drawn from `rng`."""

    @abstractmethod
    def observe(
        self, state: int, action: int, reward: float, successor: int, terminated: bool
    ) -> None:
        """Learn from a step. If `terminated`, nothing more can be earned from `successor`.

        An episode that only runs out of time is not terminated.
        """


def interact(agent: Agent, env: Any, seed: int) -> Iterator[tuple[int, int, float, int, dict]]:
    """Each step's state, action, reward, next state and `info`, for ever."""
    require_fit(agent, env)
    # Our own worlds check the action, where Gymnasium's answer a wrong one with a KeyError.
    space = None if isinstance(env, World) else getattr(env, "action_space", None)
    env.reset(seed=int(seed))
    # With one stream for both, the draws are those of the compiled loop.
    rng = env.np_random = np.random.Generator(np.random.SFC64(seed))
    while True:
        state, _ = env.reset()
        terminated = truncated = False
        while not (terminated or truncated):
            action = agent.act(state, rng)
            if space is not None and hasattr(space, "contains") and not space.contains(action):
                raise ValueError(f"action must be in {space}, got {action!r}")
            successor, reward, terminated, truncated, info = env.step(action)
            agent.observe(state, action, reward, successor, terminated)
            yield state, action, reward, successor, info
            state = successor


@plain_numbers
def play(agent: Agent, world: Any, steps: int, seed: int = 0, *, trace: int = 0) -> History:
    """Let any `Agent` act and learn for `steps` steps, through as many episodes as that takes.

    `world` is an `MDP`, a meta-game, or an environment in Gymnasium's convention. It starts afresh
    from `seed`, while the agent keeps what it knows, so make a new agent for each run. The result's
    `trace` holds the first `trace` steps and the last `trace`. For episodes of a set length, give
    `mdp.env(episode_length)`.

    >>> lock = tabular.combination_lock(length=10)
    >>> agent = tabular.RMax(lock.states, lock.actions, m=1, gamma=lock.gamma)
    >>> tabular.play(agent, lock, steps=1000).final_reward
    1.0
    """
    _require_run(agent, ["act", "observe"], steps, seed)
    require_count("trace", trace, least=0)
    if hasattr(world, "step"):
        require_methods("world", world, ["reset", "step"])
    elif hasattr(world, "env"):
        require_methods("world", world, ["env"])
        world = world.env()
    else:
        raise ValueError(f"world must be an MDP, a meta-game or an environment, got {world!r:.80}")
    moves = interact(agent, world, seed)
    earned, kept = np.zeros((2, steps + 1)), []
    for now in progress(range(steps), delay=3, leave=False, unit=" steps", unit_scale=True):
        state, action, reward, successor, info = next(moves)
        theirs = info.get("opponent_reward", 0.0)
        earned[0, now + 1], earned[1, now + 1] = reward, theirs
        if now < trace or now >= steps - trace:
            kept.append((now, state, action, reward, successor, theirs, info.get("opponent", ())))
    totals, opponent_totals = earned.cumsum(axis=1, out=earned)
    return History(np.arange(steps + 1), totals, opponent_totals, _trace(kept))


@plain_numbers
def bad_steps(
    agent: Any,
    mdp: MDP,
    steps: int,
    eps: float,
    seed: int = 0,
    *,
    episode_length: int | None = None,
) -> np.ndarray:
    r"""Play as `play` does, and say of each step whether it was bad. `sum()` counts them.

    By Definition 12.1, step :math:`t` is bad if :math:`V^{\pi_t}(s_t) \le V^*(s_t) - \varepsilon`.
    Here :math:`\pi_t` is `agent.policy()` just before the step, valued exactly as if it were kept
    for ever, so it must include any exploring that `act` does. `eps` is in the MDP's own units:
    above the optimal values, no step can be bad. Each change of policy costs a linear solve.

    >>> lock = tabular.combination_lock(length=10)
    >>> agent = tabular.RMax(lock.states, lock.actions, m=1, gamma=lock.gamma)
    >>> bad = tabular.bad_steps(agent, lock, steps=1000, eps=0.1)
    >>> bool(bad[0]), bool(bad[200:].any())
    (True, False)
    """
    _require_run(agent, ["act", "observe", "policy"], steps, seed)
    require_mdp(mdp)
    require_positive("eps", eps)
    best = value_iteration(mdp, tol=eps * 1e-9).values
    moves = interact(agent, mdp.env(episode_length), seed)
    bad, judged = np.zeros(steps, bool), np.empty(0)
    for now in range(steps):
        policy = agent.policy()
        if now == 0 or not np.array_equal(policy, judged):
            losses, judged = best - evaluate_policy(mdp, policy), np.array(policy)
        state, action, *_ = next(moves)
        if not (judged[state] == action if judged.ndim == 1 else judged[state, int(action)] > 0):
            raise ValueError(
                f"the agent took action {action} in state {state}, which its policy() rules out; "
                "an agent that explores must return each action's chance, in shape (S, A)"
            )
        # A loss of exactly eps counts, whichever way it was rounded.
        bad[now] = losses[state] >= eps * (1 - 1e-8)
    return bad


def _trace(rows: list[tuple]) -> Trace:
    *columns, memories = zip(*rows, strict=True) if rows else [()] * 7
    try:
        opponent = np.array(memories, float).reshape(len(rows), -1)
    except (TypeError, ValueError):  # Not every opponent's memory is a row of numbers.
        opponent = np.fromiter(memories, object)
    steps, states, actions, rewards, successors, theirs = map(np.array, columns)
    return Trace(steps, states, actions, 1.0 * rewards, successors, theirs, opponent)


def _require_run(agent: object, methods: list[str], steps: int, seed: int) -> None:
    require_methods("agent", agent, methods)
    require_count("steps", steps)
    require_count("seed", seed, least=0)
    require_memory(f"The record of {steps:,} steps", 24 * int(steps))

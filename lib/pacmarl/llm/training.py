"""The training loop: an optional supervised warm start, then GRPO or PPO."""

import math
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from pacmarl._arguments import (
    plain_numbers,
    require_between,
    require_choice,
    require_count,
    require_positive,
)
from pacmarl._files import claim
from pacmarl._progress import progress
from pacmarl.llm.checkpoints import Checkpoint, describe_run
from pacmarl.llm.objectives import clipped_surrogate, group_advantages, kl_estimate
from pacmarl.llm.policy import Policy
from pacmarl.llm.tasks import Prompt, Rollouts, Task, segment_count

_CRITIC_RATE = 1e-2


@plain_numbers
@dataclass(frozen=True)
class Settings:
    """How `train` learns. Definition 9.7 gives the objective.

    `warm_steps` steps of supervised learning on the reference solutions come first. Each of the
    `steps` that follow draws `group` rollouts for each of `batch` prompts, and makes `updates`
    gradient steps on them; `clip` has an effect from the second. `algorithm` chooses the baseline:
    the group's mean for `"grpo"`, or a linear critic on the frozen model's features for `"ppo"`.
    `kl` weighs a penalty for leaving the frozen model, and `entropy` a bonus for uncertainty.
    `micro_batch` prompts are sampled for at once, by default 16, which trades memory for speed.
    `rate` is Adam's, rollouts are drawn at `temperature`, and each agent's gradient is clipped to
    the length `max_grad_norm`.

    `feedback` is what a token is paid: the reward of its own `"segment"`, the `"mean"` of the
    segments' rewards, or the reward of the `"task"`. The default is `"mean"` for one agent and
    `"segment"` for more.
    """

    steps: int = 100
    warm_steps: int = 0
    algorithm: str = "grpo"
    batch: int = 16
    micro_batch: int | None = None
    group: int = 8
    updates: int = 1
    rate: float = 1e-3
    clip: float = 0.2
    kl: float = 0.0
    entropy: float = 0.0
    temperature: float = 1.0
    max_grad_norm: float = 1.0
    seed: int = 0
    feedback: str | None = None

    def __post_init__(self) -> None:
        require_choice("algorithm", self.algorithm, ("grpo", "ppo"))
        require_choice("feedback", self.feedback, (None, "segment", "mean", "task"))
        for name in ("steps", "warm_steps", "seed"):
            require_count(name, getattr(self, name), least=0)
        for name in ("batch", "group", "updates"):
            require_count(name, getattr(self, name))
        if self.micro_batch is not None:
            require_count("micro_batch", self.micro_batch)
        for name in ("rate", "clip", "temperature", "max_grad_norm"):
            require_positive(name, getattr(self, name))
        for name in ("kl", "entropy"):
            require_between(name, getattr(self, name), 0, math.inf, "[)")


@plain_numbers
def train(
    policy: Policy,
    task: Task,
    settings: Settings,
    folder: str | Path | None = None,
    save_every: int = 10,
    until: Callable[[int], bool] | None = None,
) -> pd.DataFrame:
    """Train `policy` in place, and return a row of diagnostics for each step.

    The agents learn at the same time from the same rollouts, each from the tokens that it chose.
    `until(step)` is called after each step, and ends the training early by returning true.

    With a `folder`, a checkpoint, the log and the adapters in peft's format are written there at
    the start, every `save_every` steps and at the end. Calling `train` again with that folder
    resumes, and ends as an unbroken run would have. `steps` may be raised. Any other change of
    settings, model, policy or prompts is refused, as is a folder that another run is training in. A
    change of `reward` function cannot be detected.

    The columns are `step`, `phase`, `loss`, `grad_norm`, and after the warm start also `reward` (as
    paid), `task_reward`, `tied_groups` (the share whose rewards are all equal, from which GRPO
    learns nothing), `tokens` (per rollout), `entropy` and `clipped`. `accuracy` is there if the
    task has right answers, and `kl` if its weight is not zero.

    >>> task = llm.SlotTask(llm.two_step_problems(llm.practice_problems(4)))
    >>> policy = llm.Policy(llm.tiny_model(), agents=2)
    >>> llm.train(policy, task, llm.Settings(warm_steps=1, steps=2)).phase.tolist()
    ['warm start', 'grpo', 'grpo']
    """
    require_count("save_every", save_every)
    if until is not None and not callable(until):
        raise ValueError(f"until must be a function of the step's number, got {until!r}")
    task.check(policy)
    if settings.feedback is None:
        settings = replace(settings, feedback="mean" if policy.agents == 1 else "segment")
    if settings.warm_steps:
        try:
            task.demonstrate(policy, task.prompts[:1])
        except NotImplementedError as error:
            raise ValueError(f"warm_steps must be 0, got {settings.warm_steps}: {error}") from None
    payments = segment_count(task, policy) if settings.feedback == "segment" else 1
    shape = (policy.model.config.hidden_size, payments)
    critic = torch.zeros(shape, device=policy.model.device, requires_grad=True)
    # `foreach` does the same arithmetic in fewer calls, which matters with many small matrices.
    optimizer = torch.optim.Adam(policy.named_parameters().values(), lr=settings.rate, foreach=True)
    optimizer.add_param_group({"params": [critic], "lr": _CRITIC_RATE})
    optimizer.zero_grad()  # An interrupted call may have left part of a gradient behind.

    total, log, checkpoint = settings.warm_steps + settings.steps, [], None
    refusal = f"Another run is training in {folder}. Wait, or use another."
    with nullcontext() if folder is None else claim(Path(folder), ".training.lock", refusal):
        if folder is not None:
            run = describe_run(policy, task, asdict(settings))
            checkpoint = Checkpoint(Path(folder), policy, run, critic, optimizer)
            log = checkpoint.restore(total)
        left = range(len(log), total)
        bar = progress(left, initial=len(log), total=total, desc="Training", leave=False)
        for step in bar:
            log.append({"step": step + 1, **_step(policy, task, settings, step, critic, optimizer)})
            if "reward" in log[-1]:
                bar.set_postfix(reward=log[-1]["reward"], refresh=False)
            over = (until is not None and until(len(log))) or len(log) == total
            if checkpoint and (len(log) % save_every == 0 or over):
                checkpoint.save(log)
            if over:
                break
    return pd.DataFrame(log)


def _step(
    policy: Policy,
    task: Task,
    settings: Settings,
    step: int,
    critic: torch.Tensor,
    optimizer: torch.optim.Optimizer,
) -> dict:
    prompts = _batch(task.prompts, settings, step)
    size = settings.micro_batch or task.micro_batch
    parts = [prompts[start : start + size] for start in range(0, len(prompts), size)]
    if step < settings.warm_steps:
        row = {"phase": "warm start", **_imitate(policy, task, parts)}
        return row | {"grad_norm": _descend(policy, optimizer, settings)}

    # A step's randomness depends only on the seed and its number, so a run can resume.
    stream = np.random.SeedSequence(settings.seed, spawn_key=(0, step))
    generator = torch.Generator().manual_seed(int(stream.generate_state(1)[0]))
    batch = [
        task.sample(policy, part, settings.group, settings.temperature, generator) for part in parts
    ]
    advantages = [_advantages(policy, task, part, settings, critic) for part in batch]
    for update in range(settings.updates):
        terms = _reinforce(policy, task, batch, advantages, settings, first=update == 0)
        terms["grad_norm"] = _descend(policy, optimizer, settings)
    return {"phase": settings.algorithm, **_summary(batch, settings), **terms}


def _batch(prompts: Sequence[Prompt], settings: Settings, step: int) -> list[Prompt]:
    """The prompts of one step. Each pass over the data takes them in a fresh order."""
    epoch, index = divmod(step, math.ceil(len(prompts) / settings.batch))
    rng = np.random.default_rng(np.random.SeedSequence(settings.seed, spawn_key=(1, epoch)))
    order = rng.permutation(len(prompts))
    return [prompts[i] for i in order[index * settings.batch : (index + 1) * settings.batch]]


def _imitate(policy: Policy, task: Task, parts: Sequence[Sequence[Prompt]]) -> dict:
    """Accumulate the gradient of the reference solutions' negative log-likelihood per token."""
    batch = [task.demonstrate(policy, part) for part in parts]
    tokens, total = sum(int(part.chosen.sum()) for part in batch), 0.0
    for part in batch:
        for _, piece in part.pieces(policy, part.chosen):
            loss = -task.score(policy, piece)[0][piece.chosen].sum() / tokens
            loss.backward()
            total += loss.item()
    return {"loss": total}


def _payments(rollouts: Rollouts, settings: Settings) -> torch.Tensor:
    """What is paid to each segment, or one payment for all, shaped (prompts, payments, group)."""
    rewards = rollouts.rewards
    if settings.feedback != "segment":
        shared = rewards.mean(1) if settings.feedback == "mean" else rollouts.task_rewards
        rewards = shared[:, None]
    return rewards.unflatten(0, (-1, rollouts.group)).mT


def _advantages(
    policy: Policy, task: Task, rollouts: Rollouts, settings: Settings, critic: torch.Tensor
) -> torch.Tensor:
    """The advantage of the segment that chose each token. For PPO, also the critic's gradient."""
    rewards = _payments(rollouts, settings)
    if settings.algorithm == "grpo":
        advantages = group_advantages(rewards)
    else:
        features = torch.nn.functional.normalize(task.features(policy, rollouts.prompts).float())
        errors = rewards - (features @ critic)[..., None]
        (errors.square().mean(-1).sum() / settings.batch).backward()
        advantages = errors.detach()
    return advantages.mT.flatten(0, 1).gather(1, rollouts.segments % rewards.shape[1])


def _reinforce(
    policy: Policy,
    task: Task,
    batch: Sequence[Rollouts],
    advantages: Sequence[torch.Tensor],
    settings: Settings,
    first: bool,
) -> dict:
    """Accumulate the gradient of the loss, a mean over all the tokens that the agents chose."""
    tokens = sum(int(part.chosen.sum()) for part in batch)
    means = dict.fromkeys(["entropy", "clipped", *["kl"] * bool(settings.kl), "loss"], 0.0)
    for part, advantage in zip(batch, advantages, strict=True):
        needed = part.chosen
        if part.entropies is not None and not settings.entropy and not settings.kl:
            # A tied group has no gradient, and with a weak model most groups are tied.
            needed = needed & (advantage != 0)
            means["entropy"] += part.entropies[part.chosen & ~needed].sum().item() / tokens
        for rows, piece in part.pieces(policy, needed):
            log_probs, entropy = task.score(policy, piece, settings.temperature)
            if first:
                # Sampling rounds differently, which in bfloat16 would pass for a change of policy.
                part.log_probs[rows] = log_probs.detach()
            old = part.log_probs[rows]
            gain = clipped_surrogate(log_probs, old, advantage[rows], settings.clip)
            clipped = gain < (log_probs - old).exp() * advantage[rows]
            terms = {"entropy": entropy, "clipped": clipped}
            if settings.entropy:
                gain = gain + settings.entropy * entropy
            if settings.kl:
                with torch.no_grad():
                    reference, _ = task.score(policy, piece, settings.temperature, frozen=True)
                terms["kl"] = kl_estimate(log_probs, reference)
                gain = gain - settings.kl * terms["kl"]
            (-gain[piece.chosen].sum() / tokens).backward()
            for name, term in {**terms, "loss": -gain}.items():
                means[name] += term[piece.chosen].sum().item() / tokens
            del entropy, terms  # An unused entropy would keep its logits through the next piece.
    return means


def _descend(policy: Policy, optimizer: torch.optim.Optimizer, settings: Settings) -> float:
    """Take one step. Each agent's gradient is clipped alone, so that none can slow another."""
    for weight in policy.named_parameters().values():
        if weight.grad is None:  # Skipping tied groups must not stop Adam's momentum.
            weight.grad = torch.zeros_like(weight)
    norms = [
        torch.nn.utils.clip_grad_norm_(
            policy.named_parameters(agent).values(), settings.max_grad_norm, error_if_nonfinite=True
        ).item()
        for agent in range(policy.agents)
    ]
    optimizer.step()
    optimizer.zero_grad()
    return math.hypot(*norms)


def _summary(batch: Sequence[Rollouts], settings: Settings) -> dict:
    rewards = torch.cat([_payments(part, settings) for part in batch])
    correct = [part.correct for part in batch if part.correct is not None]
    return {
        "reward": rewards.mean().item(),
        **({"accuracy": torch.cat(correct).mean().item()} if correct else {}),
        "tied_groups": (rewards == rewards[..., :1]).all(-1).float().mean().item(),
        "tokens": torch.cat([part.chosen.sum(1) for part in batch]).float().mean().item(),
        "task_reward": torch.cat([part.task_rewards for part in batch]).mean().item(),
    }

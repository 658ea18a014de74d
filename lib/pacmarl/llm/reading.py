"""Read a tree of contexts once with the frozen model, then run only the layers that learn.

When adapters act only at the tokens where a choice is made, and only in the top layers, nothing
else ever changes: not the keys and values of the text, nor the input of the lowest adapted layer.
Storing those turns a pass over a hundred tokens and every layer into one over five tokens and a
few layers. The model's own code runs both passes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from pacmarl.llm.forest import Tree, grow
from pacmarl.llm.models import blocks_of, logits_of
from pacmarl.llm.policy import Policy
from pacmarl.llm.readers import ARCHITECTURES
from pacmarl.llm.views import unchanged, view


@dataclass(frozen=True)
class Reading:
    """What the top layers need in order to predict the token after each of some contexts."""

    keys_values: torch.Tensor  # (tokens, layers, 2, heads, head size)
    visible: torch.Tensor  # (tokens, contexts), true for all of a context but its last token
    hidden: torch.Tensor  # (contexts, width), entering the top layers at each last token
    positions: torch.Tensor  # (contexts,), of each last token


@torch.no_grad()
def require_readable(policy: Policy, contexts: Sequence[Sequence[int]]) -> None:
    """Refuse a model for which `read` and `predict` would differ from its own forward pass."""
    config, longest = policy.model.config, max(contexts, key=len)
    name, advice = config.model_type, "Use another model, or a FreeFormTask."
    slides = "sliding_attention" in (getattr(config, "layer_types", None) or ["sliding_attention"])
    window = getattr(config, "sliding_window", None)
    if slides and window and len(longest) > window:
        raise ValueError(
            f"A prompt has {len(longest)} tokens, but a SlotTask cannot go past this {name!r} "
            f"model's sliding window of {window}. {advice}"
        )
    if name in ARCHITECTURES:
        return
    refusal = ValueError(f"A SlotTask cannot read a model of type {name!r}. {advice}")
    plain = view(policy, None)(torch.tensor([longest], device=policy.model.device)).logits[0, -1]
    try:
        place, every = [contexts.index(longest)], list(range(len(plain)))
        ours = predict(policy, None, [read(policy, contexts)], place, every)[0, 0]
    except (AttributeError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise refusal from error
    rounding = max(1e-4, 8 * torch.finfo(policy.model.dtype).eps)
    if not (ours - plain).norm() <= rounding * plain.norm():
        raise refusal


@torch.no_grad()
def read(policy: Policy, contexts: Sequence[Sequence[int]]) -> Reading:
    """Run the frozen model over all the contexts at once, reading each shared prefix once."""
    model, layers = view(policy, None), policy.layers
    tree = Tree()
    growth = grow([tree] * len(contexts), dict(enumerate(contexts)), {}, cached=False)
    sees = torch.from_numpy(growth.sees[tree]).to(model.device)
    tokens, positions = torch.tensor([growth.tokens, growth.positions], device=model.device)
    ends = [path[-1] for path in growth.paths.values()]

    entering, cache = [], DynamicCache()
    lowest = blocks_of(model)[-layers]
    forward = lowest.forward

    def noting(hidden: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        entering.append(hidden)
        return forward(hidden, *args, **kwargs)

    lowest.forward = noting
    logits_of(
        model,
        cache,
        input_ids=tokens[None],
        attention_mask=_additive(sees[None], model.dtype),
        position_ids=positions[None],
        # Indexing copies. A slice would not, and in bfloat16 its product is very slow.
        logits_to_keep=torch.tensor([0], device=model.device),
    )
    tops: list[Any] = cache.layers[-layers:]
    stored = torch.stack([torch.cat([top.keys, top.values]) for top in tops])
    return Reading(
        keys_values=stored.permute(3, 0, 1, 2, 4),
        visible=sees.tril(-1)[ends].T,
        hidden=entering[0][0, ends],
        positions=positions[ends],
    )


def predict(
    policy: Policy,
    agent: int | None,
    readings: Sequence[Reading],
    contexts: list[int],
    vocabulary: list[int],
) -> torch.Tensor:
    """Logits over `vocabulary` after the listed contexts, shaped (readings, contexts, tokens)."""
    model = view(policy, agent)
    hidden = torch.stack([reading.hidden[contexts] for reading in readings])
    visible = pad_sequence([reading.visible[:, contexts] for reading in readings], batch_first=True)
    itself = torch.eye(len(contexts), dtype=torch.bool, device=model.device)
    sees = torch.cat([visible.mT, itself.expand(len(readings), -1, -1)], dim=-1)

    stored = pad_sequence([reading.keys_values for reading in readings], batch_first=True)
    skipped = len(blocks_of(model)) - stored.shape[2]
    cache = DynamicCache()
    for layer, (keys, values) in enumerate(stored.permute(2, 3, 0, 4, 1, 5), start=skipped):
        cache.update(keys, values, layer)
    blocks = blocks_of(model)
    for block in blocks[:skipped]:
        block.forward = unchanged
    forward = blocks[skipped].forward
    blocks[skipped].forward = lambda _, *args, **kwargs: forward(hidden, *args, **kwargs)
    model.set_output_embeddings(_narrowed(model.get_output_embeddings(), vocabulary))
    return logits_of(
        model,
        cache,
        input_ids=torch.zeros(hidden.shape[:2], dtype=torch.long, device=model.device),
        attention_mask=_additive(sees, model.dtype),
        position_ids=torch.stack([reading.positions[contexts] for reading in readings]),
    )


def _additive(sees: torch.Tensor, dtype: torch.dtype) -> torch.Tensor:
    return (~sees[:, None]).to(dtype) * torch.finfo(dtype).min


def _narrowed(head: torch.nn.Module, vocabulary: list[int]) -> torch.nn.Module:
    """An output layer that computes only the listed logits."""
    narrow = torch.nn.Linear(1, 1, bias=False, device="meta")
    for name, weight in head.named_parameters():
        setattr(narrow, name, torch.nn.Parameter(weight[vocabulary], requires_grad=False))
    return narrow

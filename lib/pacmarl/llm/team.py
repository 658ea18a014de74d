"""Any task in which agents take turns to write text."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from pacmarl._arguments import as_count, require_between, require_count
from pacmarl.llm.decoding import Turn, surviving_tokens, text_of, write
from pacmarl.llm.models import Backbone
from pacmarl.llm.policy import Policy
from pacmarl.llm.readers import reader_for
from pacmarl.llm.tasks import Rollouts, require_a_segment_each
from pacmarl.llm.transcripts import Marks, Transcript, Transcripts, gather, score

Texts = Sequence[str]


class TeamTask:
    """A `Task` in which the model writes one segment after each cue. Adapters act on every token.

    A prompt is any text, and is put in the model's chat format if it has one. `cues` gives a text
    for each segment, or is a function from the prompt to such texts. A cue starts a new line unless
    it begins with white space. A segment ends at an end-of-sequence token, where it begins to write
    a later cue, or at its entry in `max_tokens`.

    `reward(prompt, texts)` gets each segment's text, without its cue. It returns the task's reward
    and a list of the segments' rewards, all from 0 to 1. Each segment reads those before it. With
    `history=False` it reads only the prompt and its own cue, and with `history="last"` also the
    text of the segment just before it. `references(prompt)` may give a model text for each segment,
    which a warm start needs.

    >>> def reward(prompt, texts):
    ...     marks = [float("a" in text) for text in texts]
    ...     return min(marks), marks
    >>> task = llm.TeamTask(["Say a."], ("First:", "Again:"), max_tokens=(4, 4), reward=reward)
    >>> scores = llm.evaluate(llm.Policy(llm.tiny_model(), agents=2), task)
    >>> list(scores.columns)
    ['answer', 'reward', 'reward_1', 'reward_2', 'tokens', 'prompt']
    """

    micro_batch = 16

    def __init__(
        self,
        prompts: Texts,
        cues: Texts | Callable[[str], Texts],
        max_tokens: Sequence[int],
        reward: Callable[[str, list[str]], tuple[float, Sequence[float]]],
        history: bool | str = True,
        references: Callable[[str], Texts] | None = None,
    ) -> None:
        if isinstance(prompts, str) or not (prompts := list(prompts)):
            raise ValueError(f"prompts must be a list of one or more texts, got {prompts!r:.80}")
        if not isinstance(max_tokens, Sequence) or not len(max_tokens):
            raise ValueError(
                f"max_tokens must give a limit for each segment, like (64, 8), got {max_tokens!r}"
            )
        for limit in max_tokens:
            require_count("max_tokens", as_count(limit))
        if not callable(reward):
            raise ValueError(f"reward must be a function of a prompt and texts, got {reward!r}")
        if isinstance(history, str) and history != "last":
            raise ValueError(f"history must be True, False or 'last', got {history!r}")
        self.prompts: list[Any] = prompts
        self.max_tokens, self.segments = tuple(map(int, max_tokens)), len(max_tokens)
        self.history = history if history == "last" else bool(history)
        self._cues = cues
        self._reward, self._references = reward, references
        for prompt in prompts:
            if not isinstance(text := self._text(prompt), str) or not text:
                raise ValueError(f"prompts must all be text that is not empty, got {prompt!r:.80}")
            self.cues(prompt)

    def cues(self, prompt: Any) -> tuple[str, ...]:
        """The text that is written for the model before each segment."""
        return self._one_each("cues", self._cues(prompt) if callable(self._cues) else self._cues)

    def prompt_ids(self, backbone: Backbone, prompt: Any, segment: int = 0) -> list[int]:
        """The tokens of the prompt, followed by one segment's cue."""
        return self._opening(backbone, prompt, self.cues(prompt)[segment], first=segment == 0)

    def check(self, policy: Policy) -> None:
        require_a_segment_each(self, policy)
        backbone = policy.backbone
        for prompt in self.prompts:
            if self.history is True:
                cues = [backbone.encode(_on_its_line(cue)) for cue in self.cues(prompt)[1:]]
                length = sum(map(len, [self.prompt_ids(backbone, prompt), *cues]))
                length += sum(self.max_tokens)
            else:
                length = max(self._length(backbone, prompt, i) for i in range(self.segments))
            backbone.require_room(length, self._text(prompt))

    @torch.no_grad()
    def sample(
        self,
        policy: Policy,
        prompts: Sequence[Any],
        group: int,
        temperature: float,
        generator: torch.Generator,
    ) -> Rollouts:
        rows = [Transcript(prompt) for prompt in prompts for _ in range(group)]
        backbone, reader = policy.backbone, reader_for(policy, [row.prompt for row in rows])
        for segment, limit in enumerate(self.max_tokens):
            turns, agent = list(self._begin(backbone, rows, segment)), policy.agent_for(segment)
            endings = [self._ending(row.prompt, segment) for row in rows]
            write(backbone, reader, agent, turns, endings, limit, temperature, generator)
        return self._rollouts(policy, prompts, rows)

    def demonstrate(self, policy: Policy, prompts: Sequence[Any]) -> Rollouts:
        if self._references is None:
            raise NotImplementedError("the task has no references; give TeamTask some")
        backbone, rows = policy.backbone, [Transcript(prompt) for prompt in prompts]
        references = [self._one_each("references", self._references(one)) for one in prompts]
        for segment, limit in enumerate(self.max_tokens):
            turns = self._begin(backbone, rows, segment)
            for turn, prompt, texts in zip(turns, prompts, references, strict=True):
                turn.written = (backbone.encode(texts[segment]) + backbone.stop_ids[:1])[:limit]
                turn.log_probs = turn.entropies = [0.0] * len(turn.written)
                turn.text = text_of(backbone, turn.written, self._ending(prompt, segment))
        return self._rollouts(policy, prompts, rows)

    def score(
        self, policy: Policy, rollouts: Rollouts, temperature: float = 1.0, frozen: bool = False
    ) -> tuple[torch.Tensor, torch.Tensor]:
        return score(policy, _transcripts(rollouts), temperature, frozen)

    @torch.no_grad()
    def features(self, policy: Policy, prompts: Sequence[Any]) -> torch.Tensor:
        model = policy.backbone.model
        rows = [[self.prompt_ids(policy.backbone, prompt)] for prompt in prompts]
        outputs = (model.base_model(torch.tensor(row, device=model.device)) for row in rows)
        return torch.stack([output.last_hidden_state[0, -1] for output in outputs])

    def texts(self, policy: Policy, rollouts: Rollouts) -> list[str]:
        texts = []
        for row in _transcripts(rollouts).rows:
            first, *later = self.cues(row.prompt)
            cues = zip([first, *map(_on_its_line, later)], row.turns, strict=True)
            texts.append("".join(cue + turn.text for cue, turn in cues))
        return texts

    def _text(self, prompt: Any) -> str:
        return prompt

    def _opening(self, backbone: Backbone, prompt: Any, cue: str, first: bool) -> list[int]:
        tokenizer, text = backbone.tokenizer, self._text(prompt)
        if not tokenizer.chat_template:
            return tokenizer.encode(text + _on_its_line(cue, first))
        chat = [{"role": "user", "content": text}]
        text = tokenizer.apply_chat_template(chat, add_generation_prompt=True, tokenize=False)
        return backbone.encode(text + cue)

    def _length(self, backbone: Backbone, prompt: Any, segment: int) -> int:
        """The most tokens in a segment and its context, if that is not the whole history."""
        if not (self.history and segment):
            return len(self.prompt_ids(backbone, prompt, segment)) + self.max_tokens[segment]
        given = self._opening(backbone, prompt, "", first=True)
        given += backbone.encode(_on_its_line(self.cues(prompt)[segment]))
        return len(given) + sum(self.max_tokens[segment - 1 : segment + 1])

    def _ending(self, prompt: Any, segment: int) -> re.Pattern[str] | None:
        """What shows that a segment has run on into a later one."""
        later = [cue for cue in self.cues(prompt)[segment + 1 :] if cue.strip()]
        return re.compile("|".join(map(_pattern, later))) if later else None

    def _mark(self, prompt: Any, texts: list[str]) -> Marks:
        result = self._reward(prompt, texts)
        try:
            total, parts = result
            marks = Marks(float(total), [float(part) for part in parts])
        except (TypeError, ValueError):
            marks = Marks(0.0, [])
        if len(marks.segments) != self.segments:
            raise ValueError(
                f"reward must return the task's reward and a list of {self.segments} segments' "
                f"rewards, like (1.0, {[0.5] * self.segments}), got {result!r:.80}"
            )
        for reward in (marks.task, *marks.segments):
            require_between("reward", reward, 0, 1, "[]")
        return marks

    def _begin(self, backbone: Backbone, rows: list[Transcript], segment: int) -> Iterator[Turn]:
        """Give each row the segment's cue, and a turn to fill."""
        for row in rows:
            if segment:
                row.turns.append(self._next_turn(backbone, row, segment))
            else:
                row.turns.append(Turn(self.prompt_ids(backbone, row.prompt), cue=[]))
            yield row.turns[-1]

    def _next_turn(self, backbone: Backbone, row: Transcript, segment: int) -> Turn:
        last, text = row.turns[-1], _on_its_line(self.cues(row.prompt)[segment])
        kept, left_over = surviving_tokens(backbone, last)
        cue = backbone.encode(left_over + text)
        if self.history == "last":
            opening = self._opening(backbone, row.prompt, "", first=True)
            return Turn(opening + last.written[:kept] + cue, cue)
        if self.history:
            return Turn(last.context + last.written[:kept] + cue, cue)
        return Turn(self.prompt_ids(backbone, row.prompt, segment), cue)

    def _rollouts(self, policy: Policy, prompts: Sequence[Any], rows: list[Transcript]) -> Rollouts:
        marks = [self._mark(row.prompt, [turn.text for turn in row.turns]) for row in rows]
        return gather(policy, prompts, rows, marks)

    def _one_each(self, name: str, texts: Any) -> tuple[str, ...]:
        listed = isinstance(texts, Sequence) and not isinstance(texts, str)
        if not listed or len(texts) != self.segments or not all(isinstance(t, str) for t in texts):
            raise ValueError(
                f"{name} must be {self.segments} text(s), one for each entry of max_tokens, "
                f"got {texts!r:.80}"
            )
        return tuple(texts)


def _on_its_line(cue: str, first: bool = False) -> str:
    """After a segment, an empty cue lets the next agent carry straight on."""
    return cue if cue[:1].isspace() or not (cue or first) else "\n" + cue


def _pattern(cue: str) -> str:
    """The cue as a model might write it: not inside a word, and perhaps marked up as a heading."""
    start = r"(?m:^)[ \t]*" if cue.startswith("\n") else ""
    edge = r"(?<![^\W_])" if cue.strip()[0].isalnum() else ""
    return rf"{start}(?:#+ |\*\*)?{edge}{re.escape(cue.strip())}"


def _transcripts(rollouts: Rollouts) -> Transcripts:
    if not isinstance(rollouts, Transcripts):
        raise ValueError("rollouts must come from this task's sample or demonstrate")
    return rollouts

"""A training run's folder: a checkpoint to resume from, the log, and the adapters."""

import hashlib
import io
import pickle
import zipfile
from pathlib import Path

import pandas as pd
import torch

from pacmarl._files import write_whole
from pacmarl.llm.models import Backbone
from pacmarl.llm.policy import Policy
from pacmarl.llm.tasks import Task
from pacmarl.llm.team import TeamTask

FORMAT_VERSION = 2
_PARTS = {"run", "log", "weights", "moments"}
_UNREADABLE = (EOFError, LookupError, OSError, RuntimeError, ValueError, pickle.UnpicklingError)


def describe_run(policy: Policy, task: Task, settings: dict) -> dict[str, str]:
    """All that a resumed run must share with the saved one."""
    run = {
        **{name: value for name, value in settings.items() if name != "steps"},
        **{name: getattr(policy, name) for name in ("agents", "rank", "layers")},
        "the policy's seed": policy.seed,
        "dtype": policy.model.dtype,
        "model weights": _weights_digest(policy.backbone),
        "tokenizer": _tokenizer_digest(policy.backbone),
        "task": type(task).__name__,
        "max_tokens": getattr(task, "max_tokens", None),
        "problems": _digest(task.prompts),
    }
    if isinstance(task, TeamTask):
        run |= {"history": task.history, "cues": _digest(list(map(task.cues, task.prompts)))}
    # As text, because a NumPy number among the settings could not be loaded safely.
    return {name: str(value) for name, value in run.items()}


class Checkpoint:
    """Saves and restores one run, and refuses a folder that belongs to another."""

    def __init__(
        self,
        folder: Path,
        policy: Policy,
        run: dict[str, str],
        critic: torch.Tensor,
        optimizer: torch.optim.Optimizer,
    ) -> None:
        self.path, self.policy, self.optimizer = folder / "checkpoint.pt", policy, optimizer
        self.run, self.weights = run, {**policy.named_parameters(), "critic": critic}

    def save(self, log: list[dict]) -> None:
        state = {
            "format_version": FORMAT_VERSION,
            "run": self.run,
            "log": log,
            "weights": {name: weight.detach() for name, weight in self.weights.items()},
            "moments": self.optimizer.state_dict()["state"],
        }
        self.policy.save(self.path.parent)
        write_whole(self.path.with_name("log.csv"), pd.DataFrame(log).to_csv(index=False).encode())
        torch.save(state, packed := io.BytesIO())
        write_whole(self.path, packed.getvalue())

    def restore(self, steps: int) -> list[dict]:
        """Load the weights and the optimiser, and return the log so far. Or start a new run."""
        if not self.path.exists():
            # A policy interrupted before its first save could not otherwise go back to the start.
            self.save([])
            return []
        state = self._load()
        saved, ours = state["run"], self.run
        if state["format_version"] == 1:
            # It knew its model only by name, and had no choice of feedback or history.
            feedback = "mean" if saved["agents"] == "1" else "segment"
            saved = saved | {"feedback": feedback, "history": "True"}
            ours = {"model": self.policy.model.name_or_path, "history": "True"} | ours
        for name, value in saved.items():
            if not _same(value, ours.get(name, "")):
                raise ValueError(
                    f"{self.path} belongs to a run with {name} = {value}, not {ours.get(name)}. "
                    "Restore that setting or use another folder."
                )
        if len(state["log"]) > steps:
            raise ValueError(
                f"{self.path} is already at step {len(state['log'])}, past the {steps} asked for. "
                "Raise steps or use another folder."
            )
        shapes = {name: weight.shape for name, weight in state["weights"].items()}
        if shapes != {name: weight.shape for name, weight in self.weights.items()}:
            raise ValueError(
                f"{self.path} belongs to a model of another shape. Use another folder."
            )
        with torch.no_grad():
            for name, weight in self.weights.items():
                weight.copy_(state["weights"][name])
        self.optimizer.load_state_dict({**self.optimizer.state_dict(), "state": state["moments"]})
        return state["log"]

    def _load(self) -> dict:
        try:
            # The file is a zip archive with a checksum for each part, which torch does not check.
            with zipfile.ZipFile(self.path) as archive:
                if part := archive.testzip():
                    raise ValueError(f"{part} fails its checksum")
            state = torch.load(self.path, map_location="cpu", weights_only=True)
            version = state["format_version"]
            if version <= FORMAT_VERSION and not state.keys() >= _PARTS:
                raise ValueError(f"it has only {list(state)}")
        except (*_UNREADABLE, zipfile.BadZipFile) as error:
            raise ValueError(
                f"{self.path} is damaged or is not a checkpoint. Remove it or use another folder."
            ) from error
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{self.path} has format version {version}, but this pacmarl reads up to "
                f"{FORMAT_VERSION}. Upgrade pacmarl."
            )
        return state


def _same(saved: str, ours: str) -> bool:
    """Equal as text or as numbers, so that 0 and 0.0 are one setting."""
    try:
        return saved == ours or (float(saved) == float(ours) and "." in saved + ours)
    except ValueError:
        return False


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


def _weights_digest(backbone: Backbone) -> str:
    digest = hashlib.sha256()
    for weight in backbone.model.parameters():
        digest.update(weight.detach().cpu().flatten().view(torch.uint8).numpy())
    return digest.hexdigest()[:12]


def _tokenizer_digest(backbone: Backbone) -> str:
    tokenizer = backbone.tokenizer
    return _digest((sorted(tokenizer.get_vocab().items()), tokenizer.chat_template))

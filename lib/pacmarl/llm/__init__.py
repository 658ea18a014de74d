"""Policy gradients for language models: LoRA adapters trained as one agent or as a team.

Load a `Backbone`, attach a `Policy` to it, pose a `TeamTask` (or, for word problems, a
`FreeFormTask` or a `SlotTask`), and call `train` and `evaluate`. Chapter 9 explains the method, and
chapter 10 uses it.

Reading problems and answers, as with `load_gsm8k` and `extract_answer`, needs nothing beyond the
core library; everything else needs the `llm` extra. The code selects CUDA or MPS where present, but
has been tested only on CPUs.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pacmarl.llm._extra import needs_llm_extra
from pacmarl.llm.answers import extract_answer
from pacmarl.llm.data import Problem, load_gsm8k, load_model_solutions, read_problems
from pacmarl.llm.plans import constant_guess, two_step_problems
from pacmarl.llm.practice import practice_problems

if TYPE_CHECKING:
    from pacmarl.llm.estimates import Constants, estimate_constants
    from pacmarl.llm.evaluation import evaluate
    from pacmarl.llm.free_form import FreeFormTask
    from pacmarl.llm.models import Backbone, load_model, tiny_model
    from pacmarl.llm.objectives import clipped_surrogate, group_advantages, kl_estimate
    from pacmarl.llm.policy import Policy
    from pacmarl.llm.slots import SlotTask
    from pacmarl.llm.tasks import Rollouts, Task
    from pacmarl.llm.team import TeamTask
    from pacmarl.llm.training import Settings, train

# Imported on first use, so that the names above work without torch.
_MODULE_OF = {
    "Backbone": "models",
    "load_model": "models",
    "tiny_model": "models",
    "Policy": "policy",
    "Constants": "estimates",
    "estimate_constants": "estimates",
    "group_advantages": "objectives",
    "clipped_surrogate": "objectives",
    "kl_estimate": "objectives",
    "Task": "tasks",
    "Rollouts": "tasks",
    "TeamTask": "team",
    "FreeFormTask": "free_form",
    "SlotTask": "slots",
    "Settings": "training",
    "train": "training",
    "evaluate": "evaluation",
}

__all__ = [
    "Backbone",
    "Constants",
    "FreeFormTask",
    "Policy",
    "Problem",
    "Rollouts",
    "Settings",
    "SlotTask",
    "Task",
    "TeamTask",
    "clipped_surrogate",
    "constant_guess",
    "estimate_constants",
    "evaluate",
    "extract_answer",
    "group_advantages",
    "kl_estimate",
    "load_gsm8k",
    "load_model",
    "load_model_solutions",
    "practice_problems",
    "read_problems",
    "tiny_model",
    "train",
    "two_step_problems",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    with needs_llm_extra():
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

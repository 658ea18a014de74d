import shutil
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
import torch

from pacmarl import llm

QUICK = llm.Settings(steps=3, batch=4, group=4, rate=0.01)
FORMAT_1 = Path(__file__).with_name("format_1")
FORMAT_1_SETTINGS = llm.Settings(steps=2, warm_steps=1, batch=2, group=4, rate=0.01, kl=0)


def test_an_interrupted_run_resumes_to_the_same_weights(backbone, problems, tmp_path, monkeypatch):
    task = llm.SlotTask(problems[:6])
    settings = replace(QUICK, steps=5, warm_steps=1, algorithm="ppo", kl=0.1)
    unbroken, resumed = llm.Policy(backbone, 2), llm.Policy(backbone, 2)
    expected = llm.train(unbroken, task, settings)

    calls, sample = iter(range(4)), task.sample
    monkeypatch.setattr(task, "sample", lambda *arguments: (next(calls), sample(*arguments))[1])
    with pytest.raises(StopIteration):
        llm.train(llm.Policy(backbone, 2), task, settings, tmp_path, save_every=2)
    calls = iter(range(2))  # Only the two steps after the checkpoint may run.
    pd.testing.assert_frame_equal(llm.train(resumed, task, settings, tmp_path), expected)
    assert torch.equal(resumed.displacement(), unbroken.displacement())
    assert len(pd.read_csv(tmp_path / "log.csv")) == 6
    assert (tmp_path / "agent_1" / "adapter_model.safetensors").exists()


def test_a_checkpoint_that_does_not_fit_is_refused_and_kept(backbone, problems, tmp_path):
    task, path = llm.SlotTask(problems[:4]), tmp_path / "checkpoint.pt"
    llm.train(llm.Policy(backbone), task, QUICK, tmp_path)
    saved = path.read_bytes()

    def refused(message, task=task, settings=QUICK, seed=0):
        with pytest.raises(ValueError, match=message):
            llm.train(llm.Policy(backbone, seed=seed), task, settings, tmp_path)

    refused("rate = 0.01, not 0.5", settings=replace(QUICK, rate=0.5))
    refused("the policy's seed = 0, not 1", seed=1)
    refused("problems = ", task=llm.SlotTask(problems[1:5]))
    refused("already at step 3", settings=replace(QUICK, steps=2))
    assert path.read_bytes() == saved
    torch.save({"format_version": 3}, path)
    refused("format version 3.*Upgrade")
    torch.save({"format_version": 2}, path)
    refused("not a checkpoint")
    path.write_bytes(saved[:100])
    refused("damaged")


@pytest.mark.parametrize("save_every", [1, 10])
def test_the_same_policy_resumes_after_an_interruption_in_mid_step(
    backbone, problems, tmp_path, monkeypatch, save_every
):
    task, settings = llm.SlotTask(problems[:4]), replace(QUICK, micro_batch=2, entropy=0.1)
    unbroken, policy = llm.Policy(backbone), llm.Policy(backbone)
    llm.train(unbroken, task, settings)

    calls, score = iter(range(3)), task.score  # One step, and half of the next one's gradient.
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(task, "score", lambda *arguments: (next(calls), score(*arguments))[1])
        llm.train(policy, task, settings, tmp_path, save_every)
    llm.train(policy, task, settings, tmp_path, save_every)
    assert torch.equal(policy.displacement(), unbroken.displacement())


def test_format_1_resumes_as_the_release_that_wrote_it_did(backbone, problems, tmp_path):
    shutil.copytree(FORMAT_1 / "slots", tmp_path, dirs_exist_ok=True)  # from commit 0d01c13
    policy, settings = llm.Policy(backbone, 2, 2, 1), replace(FORMAT_1_SETTINGS, steps=4)
    log = llm.train(policy, llm.SlotTask(problems[:4]), settings, tmp_path)
    expected = pd.read_csv(FORMAT_1 / "slots_continued.csv")
    pd.testing.assert_frame_equal(log[expected.columns], expected, atol=1e-5)


def test_a_free_form_run_of_format_1_opens_whole_and_carries_on(backbone, problems, tmp_path):
    shutil.copy(FORMAT_1 / "free.pt", tmp_path / "checkpoint.pt")
    stored, policy = torch.load(FORMAT_1 / "free.pt"), llm.Policy(backbone, 2, 2, 1)
    task = llm.FreeFormTask(problems[:4], "independent", (3, 3))
    llm.train(policy, task, FORMAT_1_SETTINGS, tmp_path)
    for name, weight in policy.named_parameters().items():
        assert torch.equal(weight, stored["weights"][name])
    log = llm.train(policy, task, replace(FORMAT_1_SETTINGS, steps=3), tmp_path)
    assert log.loss.tolist()[:-1] == [row["loss"] for row in stored["log"]]


def test_a_model_is_known_by_its_weights_and_a_setting_by_its_value(problems, tmp_path):
    def train(backbone, **changes):
        task, settings = llm.SlotTask(problems[:4]), replace(QUICK, **changes)
        return llm.train(llm.Policy(backbone), task, settings, tmp_path)

    train(llm.tiny_model(), kl=0)
    with pytest.raises(ValueError, match="model weights = "):
        train(llm.tiny_model(seed=1))
    renamed = llm.tiny_model()
    renamed.model.name_or_path = "moved/elsewhere"
    assert len(train(renamed, kl=0.0, steps=4)) == 4


def test_zeroed_weights_are_noticed(backbone, problems, tmp_path):
    policy, task, path = (
        llm.Policy(backbone),
        llm.SlotTask(problems[:4]),
        tmp_path / "checkpoint.pt",
    )
    llm.train(policy, task, QUICK, tmp_path)
    weights = next(iter(policy.named_parameters().values())).detach().numpy().tobytes()
    path.write_bytes(path.read_bytes().replace(weights, bytes(len(weights))))
    with pytest.raises(ValueError, match="damaged"):
        llm.train(llm.Policy(backbone), task, QUICK, tmp_path)


def test_a_second_trainer_is_kept_out_and_other_files_are_left_alone(backbone, problems, tmp_path):
    def second_trainer(*_):
        llm.train(llm.Policy(backbone), llm.SlotTask(problems[:4]), QUICK, tmp_path)

    (tmp_path / "README.md").write_text("My notes.")
    task = llm.FreeFormTask(problems[:1], max_tokens=[1], reward=second_trainer)
    with pytest.raises(ValueError, match="Another run is training"):
        llm.train(llm.Policy(backbone), task, QUICK, tmp_path)
    assert (tmp_path / "agent_0").is_dir() and (tmp_path / "README.md").read_text() == "My notes."

"""Logs with a row for each agent."""

import re

import pandas as pd
import pytest

from pacmarl.tasks import read_rollouts
from tests.tasks.small_logs import EXPECTED, WIDE

LONG = WIDE.rename_axis("rollout").reset_index()
LONG = LONG.melt(["rollout", "prompt", "task"], var_name="agent", value_name="reward")
TASK_AS_A_ROW = WIDE.reset_index(names="rollout").melt(
    ["rollout", "prompt"], var_name="agent", value_name="reward"
)


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (LONG, {"parts": ["reward"]}),
        (LONG, {}),
        (LONG, {"parts": ["plan", "solve"]}),
        (LONG.drop(columns="rollout"), {"parts": ["reward"]}),
        (LONG.iloc[[0, 1, 2, 5, 4, 3]], {}),
        (LONG.assign(task=LONG.task.where(LONG.agent == "solve")), {}),
        (LONG.rename(columns={"agent": "who", "rollout": "k"}), {"role": "who", "rollout": "k"}),
        (TASK_AS_A_ROW, {}),
    ],
)
def test_a_row_for_each_agent(read, table, options):
    wide = read(table.to_csv(index=False), reward="task", **options)
    assert (list(wide), wide.to_numpy().tolist()) == (["task", "plan", "solve"], EXPECTED)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (LONG.drop(index=4), "row 3, column 'solve': the reward is missing"),
        (LONG.drop(index=4, columns="rollout"), "row 3, column 'agent': not every agent has a row"),
        (LONG.iloc[[0, 1, 2, 3, 3]], "row 6, column 'agent': the agent already has a row"),
        (LONG.iloc[[0, 1, 2, 4, 3, 5], 1:], "row 5, column 'task': it differs between the rows"),
        (LONG.rename(columns={"task": "success"}), "--reward must name the task's column"),
    ],
)
def test_rows_that_do_not_make_up_rollouts_are_named(read, table, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(table.to_csv(index=False), reward="task")


def test_a_column_of_agents_can_be_ignored(read):
    assert len(read(LONG.to_csv(), reward="task", parts=["reward"], role="")) == 6


def test_rows_in_no_regular_order_are_not_matched_by_order():
    table = pd.DataFrame({"agent": list("tataaatt"), "reward": 0.5})
    with pytest.raises(ValueError, match="no regular order"):
        read_rollouts(table, reward="t")


def test_agents_may_have_prompts_and_a_column_of_their_own():
    table = TASK_AS_A_ROW.assign(prompt=TASK_AS_A_ROW.prompt + TASK_AS_A_ROW.agent)
    table = table.rename(columns={"reward": "score"})
    assert read_rollouts(table, "task", ["score"]).to_numpy().tolist() == EXPECTED


def test_a_column_called_agent_does_not_make_every_log_long(read):
    assert len(read("agent,reward,reward_1\na,0,1\nb,1,1\n")) == 2
    with pytest.raises(ValueError, match="no column 'plam' among 'role', 'reward', 'plan'"):
        read("role,reward,plan\nassistant,0,1\n", parts=["plam"])

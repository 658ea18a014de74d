"""A spreadsheet's Average and Total rows, which must never pass for rollouts."""

import re

import pandas as pd
import pytest

from pacmarl.tasks import read_rollouts
from tests.tasks.small_logs import CLEAN, WRITERS


@pytest.mark.parametrize(
    "labels",
    [["Avg"], ["Average:"], ["Mean reward"], ["TOTAL (n=2)"], ["Average", "Std"], ["Min", "Max"]],
)
def test_summary_rows_are_never_rollouts(read, labels):
    rows = "".join(f"{label},0.5,0.5,0.5\n" for label in labels)
    message = re.escape(f"{labels[0]!r} looks like a summary")
    with pytest.raises(ValueError, match=f"row 5, column 1: {message}"):
        read(CLEAN + "\n" + rows + "Exported on Monday,,,\n", skip_missing=True)
    table = read(CLEAN).reset_index(drop=True)
    for label in labels:
        table.loc[label] = 0.5
    with pytest.raises(ValueError, match=message):
        read_rollouts(table)


@pytest.mark.parametrize(
    "prompt", ["Sum of 3, 4", "max(3, 7)", "Count 1..10", "sd", "Mean of 2, 4"]
)
def test_a_last_prompt_may_be_about_arithmetic(read, prompt):
    assert len(read(f'{CLEAN}"{prompt}",0,0,0')) == 3


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("place", [0, 4, 8])
def test_a_lone_average_among_groups_is_found_in_any_format(tmp_path, name, place):
    prompts = list("aabbccdd")
    prompts.insert(place, "mean ± std")
    table = pd.DataFrame({"model": "qwen", "prompt": prompts, "reward": 1, "reward_1": 1})
    WRITERS[name](table, tmp_path / name)
    with pytest.raises(ValueError, match="'mean ± std' looks like a summary"):
        read_rollouts(tmp_path / name)

"""Which columns hold the rewards, their range, and those that are missing."""

import pytest

from tests.tasks.small_logs import CLEAN, HEADER, VALUES


def test_options_name_other_columns(read):
    table = read("Solver,Score,Planner\n1,0.5,0.25\n", reward="score", parts=["planner", "solver"])
    assert table.to_dict("records") == [{"score": 0.5, "planner": 0.25, "solver": 1}]
    with pytest.raises(ValueError, match="more than once"):
        read(CLEAN, parts=["reward_1", "reward"])


def test_ten_agents_stay_in_numerical_order(read):
    names = ["reward", *(f"reward_{i}" for i in range(1, 12))]
    assert list(read(",".join(sorted(names)) + "\n" + ",".join("1" * 12)).columns) == names


def test_rewards_are_mapped_from_their_range(read):
    assert read(HEADER + "a,0,\u22120.5,1\nb,1,-1,0.5", range=(-1, 1)).to_numpy().tolist() == VALUES
    ranges = {"Reward 1": (0, 8), "reward_2": (1, 5)}
    assert read(HEADER + "a,0.5,2,5\nb,1,0,4", range=ranges).to_numpy().tolist() == VALUES
    for wrong, message in [((1, 0), "the lower first"), ({"rewrad": (0, 1)}, "not among")]:
        with pytest.raises(ValueError, match=message):
            read(CLEAN, range=wrong)
    with pytest.raises(ValueError, match="row 2, column 'reward': is the comma of 1,250 decimal"):
        read(HEADER + 'a,"1,250",0,0', range=(0, 5000))


def test_missing_rewards_are_skipped_on_request_and_counted(read):
    table = read(CLEAN + "c,,0,0\nd,1,NaN,0\ne,1,1,N/A\n", skip_missing=True)
    assert (table.to_numpy().tolist(), table.attrs["skipped"]) == (VALUES, 3)
    with pytest.raises(ValueError, match="'high' is not a number"):
        read(CLEAN + "c,high,0,0\n", skip_missing=True)
    with pytest.raises(ValueError, match="no row is complete"):
        read(HEADER + "c,,0,0\n", skip_missing=True)

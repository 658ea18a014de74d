"""Logs as people and programs save them: tables, JSON, Parquet, folders and DataFrames."""

import csv
import gzip
import json
import re

import numpy as np
import pandas as pd
import pytest

from pacmarl.tasks import alignment_report, compare_report, read_rollouts
from pacmarl.tasks._reader import tables
from tests.tasks.small_logs import CLEAN, EXPECTED, HEADER, VALUES, WIDE, WRITERS

FIRST = '{"reward": 0.5, "reward_1": 0.25, "reward_2": 1}\n'
SECOND = '{"reward": 1, "reward_1": 0, "reward_2": 0.75}\n'
TABLES = {
    "clean": (CLEAN, [2, 3]),
    "tabs": (CLEAN.replace(",", "\t"), [2, 3]),
    "semicolons": (CLEAN.replace(",", ";"), [2, 3]),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), [2, 3]),
    "tabs and decimal commas": (CLEAN.replace(",", "\t").replace(".", ","), [2, 3]),
    "quoted decimal commas": (HEADER + 'a,"0,5","0,25",1\nb,1,0,"0,75"\n', [2, 3]),
    "byte-order mark": ("\ufeffreward,reward_1,reward_2\n0.5,0.25,1\n1,0,0.75", [2, 3]),
    "Windows text": (CLEAN.replace("a,", "é,").replace("\n", "\r\n").encode("cp1252"), [2, 3]),
    "old Mac line ends": (CLEAN.replace("\n", "\r"), [2, 3]),
    "case and words": (CLEAN.replace("reward_", "Reward ").replace("reward", "REWARD"), [2, 3]),
    "padded numbers": (CLEAN.replace("_", "_0"), [2, 3]),
    "spaces": (CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"), [2, 3]),
    "empty rows": (HEADER + '\n,,,\na,0.5,0.25,1\n  \n"",""\nb,1,0,0.75\n\n,,,,,\n', [4, 7]),
    "title": ('"Run 3", May\nReward\n\n' + CLEAN, [5, 6]),
    "separator line": ("sep=;\n" + CLEAN.replace(",", ";"), [3, 4]),
    "index column": (",reward,reward_1,reward_2\n0,0.5,0.25,1\n1,1,0,0.75\n", [2, 3]),
    "other order": ("reward_2,x,reward,reward_1\n1,,0.5,0.25\n0.75,,1,0\n", [2, 3]),
    "trailing separators": (HEADER + "a,0.5,0.25,1,\nb,1,0,0.75,\n", [2, 3]),
    "line breaks in text": (HEADER + '"a,\n\n""x""",0.5,0.25,1\n\nb,1,0,0.75\n', [2, 4]),
    "long text": (CLEAN.replace("a,", "a" * 200_000 + ","), [2, 3]),
    "true and false": (HEADER + "a,0.5,0.25,true\nb,TRUE,False,0.75\n", [2, 3]),
    "percentages and signs": (HEADER + "a,50%,25 %,+1\nb,100%,0%,0.75\n", [2, 3]),
    "a prompt called Mean": (CLEAN.replace("a,", "Mean,").replace("b,", "Mean,"), [2, 3]),
    "a prompt about averages": (CLEAN.replace("b,", "Average speed of a train?,"), [2, 3]),
    "repeated further columns": ("x,x,reward,reward_1,reward_2\n,,.5,.25,1\n,,1,0,75e-2", [2, 3]),
}


@pytest.mark.parametrize("kind", TABLES)
def test_tables_as_people_save_them(read, kind):
    content, rows = TABLES[kind]
    table = read(content)
    assert list(table.columns) == ["reward", "reward_1", "reward_2"]
    assert (table.to_numpy().tolist(), table.index.tolist()) == (VALUES, rows)


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (FIRST + SECOND, [1, 2]),
        ("\ufeff" + FIRST + " \r\n" + SECOND.strip(), [1, 3]),
        (FIRST + '{"Reward_2": "0.75", "reward_1": false, "REWARD": true}', [1, 2]),
        (FIRST + SECOND.replace("{", '{"id": ' + "9" * 30 + ', "x": {"reward": [2]}, '), [1, 2]),
    ],
)
def test_json_lines_as_programs_write_them(read, content, lines):
    table = read(content, "rollouts.JSONL")
    assert (table.to_numpy().tolist(), table.index.tolist()) == (VALUES, lines)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "c,0.5,1.2,0\n", "row 4, column 'reward_1': 1.2 is outside [0, 1]"),
        (CLEAN + "c,-inf,1,0\n", "row 4, column 'reward': -inf is not finite"),
        (
            "Title\n\n" + CLEAN + "\nc,0,0,good\n",
            "row 7, column 'reward_2': 'good' is not a number",
        ),
        (CLEAN + "c,NaN,0,0\n", "row 4, column 'reward': the reward is missing"),
        (CLEAN + "c,0,,0\nd,,0,0\n", "row 4, column 'reward_1': the reward is missing"),
        (CLEAN + "c,,,\n", "row 4, column 'reward': the reward is missing"),
        (CLEAN + "c,0,0\n", "row 4, column 'reward_2': missing; the row starts with 'c'"),
        (HEADER + "c,0,1,0,1\n", "row 2, column 5: the header has only 4 cells"),
        (HEADER + '"a,0,0,0\nb,1,1,1\n"c,0,0,0\n', "row 2: a quotation mark"),
        (CLEAN + '"c,0,0,0\n', "row 4: a quotation mark"),
        (CLEAN + "Average,0.75,0.125,0.875\n\n", "row 4, column 1: 'Average' looks like a summary"),
        (CLEAN + CLEAN, "row 4, column 'reward': 'reward' is not a number"),
        (CLEAN.replace("_2", "_3"), "row 1: no column 'reward_2'"),
        (CLEAN.replace("_2", "_0"), "row 1: column 'reward_0': number agents from 1"),
        (
            CLEAN.replace("reward_2", "Reward 1"),
            "row 2, column 'reward_1': it is given more than once",
        ),
        (
            "Title\n" + CLEAN.replace("reward,", "score,"),
            "row 2: no column 'reward' among 'prompt'",
        ),
        ("Title\na;b\n0,5;1\n", "row 2: no column 'reward' among 'a', 'b'"),
        ("reward\n1\n", "row 1: no column 'reward_1'"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        (gzip.compress(CLEAN.encode(), mtime=1), "not UTF-8"),
        (HEADER, "no rollouts"),
        (HEADER + ",,,\n", "no rollouts"),
        ("", "no rollouts"),
    ],
)
def test_a_fault_in_a_table_is_named(read, content, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(content)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (SECOND.replace("0.75", "null"), "line 3, column 'reward_2': the reward is missing"),
        (SECOND.replace("0.75", "NaN"), "line 3, column 'reward_2': the reward is missing"),
        (SECOND.replace("0.75", "[1]"), "line 3, column 'reward_2': '[1]' is not a number"),
        (SECOND.replace("reward_2", "x"), "line 3, column 'reward_2': the reward is missing"),
        (
            SECOND.replace("}", ', "reward_3": 1}'),
            "line 1, column 'reward_3': the reward is missing",
        ),
        (
            SECOND.replace("}", ', "Reward": 0}'),
            "line 3, column 'reward': it is given more than once",
        ),
        (f"{SECOND.strip()},{SECOND}", "line 3, character 47: Extra data"),
        (SECOND[:20], "line 3, character 15: Unterminated string"),
        (f"[{SECOND.strip()}]", "line 3: expected one JSON object"),
    ],
)
def test_a_fault_in_json_lines_is_named(read, second, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(FIRST + "\n" + second, "rollouts.jsonl")


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(tables.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="the limit is 1,000,000,000"):
        read_rollouts(tmp_path / "huge.csv")


@pytest.mark.parametrize("seed", range(20))
def test_no_row_is_lost_among_awkward_text_and_chunks(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(tables, "CHUNK", 3)
    rng = np.random.default_rng(seed)
    written = {}
    with (
        open(tmp_path / "a.csv", "w", newline="", encoding="utf-8") as table,
        open(tmp_path / "a.jsonl", "w", encoding="utf-8") as lines,
    ):
        writer = csv.writer(table, delimiter=",;\t"[seed % 3])
        writer.writerow(names := ["before", "reward", "reward_1", "after"])
        lines.write("\n")
        for row in range(2, 30):
            if rng.random() < 0.3:
                writer.writerow([""] * rng.integers(6))
                lines.write("\n")
                continue
            before, after = map("".join, rng.choice(list('a ,;\t"\n\r\\#é\u2028'), (2, 4)))
            written[row] = (rng.integers(9, size=2) / 8).tolist()
            writer.writerow(cells := [before, *written[row], after])
            print(json.dumps(dict(zip(names, cells, strict=True)), ensure_ascii=False), file=lines)
    for name in ["a.csv", "a.jsonl"]:
        assert read_rollouts(tmp_path / name).T.to_dict("list") == written


NAMED = {"reward": "task", "parts": ["plan", "solve"]}
NESTED = [
    {"prompt": prompt, "task": task, "rewards": {"plan": plan, "solve": solve}}
    for prompt, task, plan, solve in WIDE.itertuples(index=False)
]


@pytest.mark.parametrize("name", WRITERS)
def test_every_format_alone_and_in_a_folder(tmp_path, name):
    WRITERS[name](WIDE, tmp_path / name)
    assert read_rollouts(tmp_path / name, **NAMED).to_numpy().tolist() == EXPECTED
    WRITERS[name](WIDE.iloc[:, ::-1], tmp_path / f"b{name}")
    (tmp_path / "README.md").write_text("Not a log")
    assert read_rollouts(tmp_path, **NAMED).to_numpy().tolist() == 2 * EXPECTED
    WRITERS[name](WIDE.assign(solve=[0, 1, 3]), tmp_path / f"c{name}")
    place = {"a.csv": "row 4", "a.jsonl": "line 3", "a.json": "item 3", "a.parquet": "row 3"}[name]
    with pytest.raises(ValueError, match=f"c{name}: {place}, column 'solve': 3 is outside"):
        read_rollouts(tmp_path, **NAMED)


@pytest.mark.parametrize("parts", [["rewards.plan", "rewards.solve"], ["rewards"]])
@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.parquet", None])
def test_nested_rewards(tmp_path, name, parts):
    source = pd.DataFrame(NESTED)
    if name:
        WRITERS[name](source, source := tmp_path / name)
    table = read_rollouts(source, "task", parts)
    assert list(table) == ["task", "rewards.plan", "rewards.solve"]
    assert table.to_numpy().tolist() == EXPECTED


def test_half_an_emoji_and_mixed_types_in_other_keys_do_no_harm(read):
    lines = [
        FIRST.replace("{", '{"prompt": "\\ud83d", "x": 1, '),
        SECOND.replace("{", '{"x": [], '),
    ]
    assert read("".join(lines), "a.jsonl").to_numpy().tolist() == VALUES


def test_nested_rewards_may_be_of_mixed_types(read):
    lines = '{"reward": 1, "r": {"a": true}}\n{"reward": 0, "r": {"a": "0.5"}}\n'
    assert read(lines, "a.jsonl", parts=["r.a"]).to_numpy().tolist() == [[1, 1], [0, 0.5]]


def test_a_frame_keeps_its_row_numbers_and_is_not_changed():
    frame = WIDE.set_axis([7, 3, 5])
    assert read_rollouts(frame, **NAMED).index.tolist() == [7, 3, 5]
    assert frame.equals(WIDE.set_axis([7, 3, 5])) and not frame.attrs


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.parquet", CLEAN, "a.parquet: Parquet magic bytes not found"),
        ("a.json", f"[{FIRST},\n{SECOND[:20]}", "line 3 column 15"),
        ("a.json", f"[{FIRST}, 3]", "item 2: expected one JSON object"),
        ("a.json", "[]", "no rollouts"),
    ],
)
def test_a_damaged_file_is_named(read, name, content, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        read(content, name)


def test_prompts_stay_apart_in_another_encoding_and_together_in_odd_json(tmp_path):
    (tmp_path / "a.csv").write_bytes("prompt,reward\nда,0\nну,1\n".encode("cp1251"))
    assert compare_report(tmp_path / "a.csv", tmp_path / "a.csv").prompts == 2
    chats = [[{"role": "user", "content": text}] for text in ["a", "b", [{"text": "c"}]]]
    plain, mixed = (pd.DataFrame({"prompt": chats[:n], "reward": 1}) for n in (2, 3))
    assert compare_report(plain, mixed).prompts == 2
    assert len(read_rollouts(pd.DataFrame({"prompt": [[{}]], "reward": 1, "reward_1": 1}))) == 1


def test_what_a_folder_holds_besides_is_reported(tmp_path):
    for name in ("a.jsonl", "a.csv"):
        WRITERS[name](WIDE, tmp_path / name)
    assert "and not 'a.csv'" in alignment_report(tmp_path, **NAMED).notes[0]

import csv
import json
import math
import re
import shlex
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from pacmarl import studies
from pacmarl.cli import main
from pacmarl.studies import catalogue, folder, text

HERE = Path(__file__).parent
WALK = str(HERE / "walk.py")
RECORDED = sorted(path.parent.name for path in folder.RECORDED.glob("*/record.json"))
AWKWARD = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "007", "1/2", "1e5", "True", "nan"]
AWKWARD += ["'quoted", "", "None", 'a "b", c', "two\nlines", "a\r\nb", "a\rb", "é ε", "x" * 200_000]


def returning(rows, **grid):
    return studies.Study("fixed", "", lambda **settings: rows, {"seed": [0], **grid})


def contents(out):
    return {path: path.read_bytes() for path in out.rglob("*") if path.suffix in (".csv", ".json")}


def test_the_table_has_each_row_of_each_run_beside_its_settings(tmp_path):
    settings = {"scale": [1, 2], "seed": np.arange(11)}
    table = studies.run_study(WALK, tmp_path, settings=settings).table
    assert list(table) == ["desk", "steps", "scale", "seed", "step", "position"]
    walks = [np.random.default_rng(seed).normal(size=3).cumsum() for seed in range(11)]
    assert table.position.tolist() == np.ravel([walks, 2 * np.array(walks)]).tolist()


def test_the_record_says_how_the_results_were_made_but_not_where(tmp_path):
    record = studies.run_study(WALK, tmp_path).record
    assert (record["format_version"], record["settings"]["seed"]) == (1, list(range(6)))
    assert record["started"] <= record["finished"]
    (environment,) = record["environments"]
    assert environment["packages"]["numpy"] == np.__version__ and environment["cores"] >= 1
    assert socket.gethostname() not in environment.values()
    assert str(tmp_path) not in json.dumps(record)


def test_the_recorded_command_makes_the_same_table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a, b").mkdir()
    first = studies.run_study(WALK, "first", settings={"desk": "a, b", "scale": [0.1, -2.5]})
    assert main(shlex.split(first.command)[1:]) == 0
    assert studies.load("results/walk").table.equals(first.table)


def test_one_worker_runs_here_and_a_finished_study_is_not_run_again(tmp_path):
    calls = []
    study = studies.Study("count", "", lambda seed: calls.append(seed) or [], {"seed": [4, 2]})
    for _ in range(2):
        assert studies.run_study(study, tmp_path).command is None
    assert calls == [4, 2]


def test_a_failed_run_is_named_and_the_study_resumes_whatever_the_order_of_its_grid(tmp_path):
    def fail_at_b(a, seed):
        return [{"x": 1 / (a != "b")}]

    with pytest.raises(ZeroDivisionError, match="a='b', seed=0"):
        studies.run_study(
            studies.Study("s", "", fail_at_b, {"a": ["a", "b"], "seed": [0, 1]}), tmp_path
        )
    mended = studies.Study("s", "", lambda a, seed: [{"x": 2}], {"seed": [0, 1], "a": ["a", "b"]})
    table = studies.run_study(mended, tmp_path).table
    assert table.values.tolist() == [["a", 0, 1], ["a", 1, 1], ["b", 0, 2], ["b", 1, 2]]


@pytest.mark.parametrize("change", [{"scale": 2.0}, {"seed": range(5)}, {"seed": [6, 7]}])
def test_other_settings_are_refused_and_nothing_is_touched(tmp_path, change):
    studies.run_study(WALK, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match=f"other settings: {min(change)} is"):
        studies.run_study(WALK, tmp_path, settings=change)
    with pytest.raises(ValueError, match="the study is 'walk' there and 'fixed' here"):
        studies.run_study(returning([]), tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["results.csv", "record.json"])
def test_somebody_elses_file_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("[1]")
    with pytest.raises(ValueError, match="choose another folder"):
        studies.run_study(WALK, tmp_path)
    assert contents(tmp_path) == {tmp_path / name: b"[1]"}


def test_a_file_is_not_taken_for_the_folder(tmp_path, capsys):
    (out := tmp_path / "results.csv").write_text("mine")
    assert main(["run", WALK, "--out", str(out)]) == 1
    assert "is a file; name a folder" in capsys.readouterr().err and out.read_text() == "mine"


def test_an_edited_table_is_noticed_and_can_be_restored(tmp_path):
    original = studies.run_study(WALK, tmp_path).table
    table = tmp_path / "results.csv"
    table.write_bytes(table.read_bytes().replace(b"\n", b"\r\n"))
    assert studies.load(tmp_path).table.equals(original)
    table.write_text(table.read_text().replace(",", ";"))
    with pytest.raises(ValueError, match="has changed since"):
        studies.load(tmp_path)
    table.unlink()
    (tmp_path / "runs" / "2.json").write_text('{"rows": [')
    with pytest.raises(ValueError, match="2.json is damaged"):
        studies.run_study(WALK, tmp_path)
    (tmp_path / "runs" / "2.json").rename(tmp_path / "runs" / "2.json.part")
    assert studies.run_study(WALK, tmp_path).table.equals(original)


def test_a_folder_in_format_1_opens_and_resumes(tmp_path):
    stored = studies.load(HERE / "format_1")
    assert stored.table.to_dict("list") == {
        "label": ["=A1", "=A1"],
        "seed": [0, 1],
        "half": [0.0, 0.5],
        "odd": [False, True],
    }
    copy = shutil.copytree(HERE / "format_1", tmp_path / "copy")
    (copy / "results.csv").unlink()
    (copy / "runs" / "0.json").unlink()
    study = returning([{"half": 0.0, "odd": False}], label="=A1", seed=[0, 1])
    assert studies.run_study(study, copy).table.equals(stored.table)


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "record.json").write_text('{"format_version": 3}')
    for attempt in (lambda: studies.load(tmp_path), lambda: studies.run_study(WALK, tmp_path)):
        with pytest.raises(ValueError, match="format 3.*upgrade"):
            attempt()


def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged(tmp_path):
    study = returning([{"=said": said, "loss": -0.5} for said in AWKWARD])
    assert studies.run_study(study, tmp_path).table["=said"].tolist() == AWKWARD
    with (tmp_path / "results.csv").open(newline="", encoding="utf-8") as file:
        header, *lines = csv.reader(file)
    assert header == ["seed", "'=said", "loss"]
    assert all(said[0] == "'" or said[0].isalpha() for _, said, _ in lines)
    assert {loss for _, _, loss in lines} == {"-0.5"}


def test_numbers_come_back_exactly():
    values = [0.1 + 0.2, 5e-324, -math.inf, 2**70, 3.0, True, None, "3.0"]
    back = text.from_csv(text.to_csv([{"x": value} for value in values]))
    assert [repr(row["x"]) for row in back] == list(map(repr, values))


@pytest.mark.parametrize(
    "rows, message",
    [({"x": 1}, "list of dicts"), ([{"x": [1]}], "x must be a number"), ([{"seed": 7}], "rename")],
)
def test_untidy_rows_are_refused(tmp_path, rows, message):
    with pytest.raises(ValueError, match=message):
        studies.run_study(returning(rows), tmp_path)


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["riverswam"], "one of .*riverswim"),
        (["absent.py"], "no study file .*absent.py"),
        ([WALK, "--set", "stepz=1"], "'steps'.*got 'stepz'"),
        ([WALK, "--set", "steps"], "NAME=VALUE"),
        ([WALK, "--set", "steps=1,,2"], "NAME=VALUE"),
        ([WALK, "--set", "steps=1\n2"], "NAME=VALUE"),
        ([WALK, "--set", "steps=many"], "steps must be a number"),
        ([WALK, "--set", "steps=1", "--set", "steps=2"], "set twice"),
        ([WALK, "--set", "steps=0"], "steps must be positive.*seed=0"),
        ([WALK, "--set", "scale=nan"], "NaN"),
        ([WALK, "--set", "seed=1,1"], "no repeats"),
        ([WALK, "--set", "seed=-1"], "seed must be a whole number"),
        ([WALK, "--workers", "0"], "workers must"),
    ],
)
def test_a_mistake_gets_one_line_and_the_corrected_command_works(
    tmp_path, capsys, arguments, message
):
    assert main(["run", *arguments, "--out", str(tmp_path)]) == 1
    assert re.match(f"pacmarl: error: .*{message}", capsys.readouterr().err.splitlines()[-1])
    assert main(["run", WALK, "--out", str(tmp_path), "--set", "steps = 1e1, 2", "seed=0"]) == 0
    assert len(studies.load(tmp_path).table) == 12


@pytest.mark.parametrize("words", [["seed=0", WALK], ["seed=0", WALK, "steps=3"]])
def test_the_study_may_follow_its_settings_as_the_usage_line_has_it(tmp_path, words):
    assert main(["run", "--out", str(tmp_path), "--set", *words]) == 0
    assert studies.load(tmp_path).table.seed.tolist() == [0, 0, 0]
    with pytest.raises(SystemExit, match="2"):
        main(["run", "--out", str(tmp_path), "--set", "seed=0"])


def test_the_studies_are_listed_with_their_settings(capsys):
    assert main(["studies"]) == 0
    listing = capsys.readouterr().out
    assert re.findall(r"^([\w-]+):", listing, re.MULTILINE) == list(catalogue.CATALOGUE)
    assert "(900 runs)\n  m=1,2,4,8,16,32,64,128,256\n" in listing
    assert main(["studies", WALK]) == 0
    assert "  seed=0,1,2,3,4,5\n" in capsys.readouterr().out


def test_the_command_line_starts_without_numpy():
    check = "import sys, pacmarl.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.parametrize("name", catalogue.CATALOGUE)
def test_each_catalogue_line_finds_its_study(name):
    assert studies.find_study(name).name == name


@pytest.mark.parametrize("name", RECORDED)
def test_each_recorded_command_still_means_the_recorded_settings(name):
    results = studies.recorded(name)
    words = shlex.split(results.command)
    study = studies.find_study(words[2])
    study = study.with_settings(**text.parse_settings(study, words[6::2]))
    assert {key: list(values) for key, values in study.grid.items()} == results.record["settings"]
    assert (folder.RECORDED / name / "results.csv").exists()
    assert not re.search(r'["= ]/\w+/', json.dumps(results.record)), "a machine's path"


def test_an_unknown_recording_is_refused():
    with pytest.raises(ValueError, match="got '../riverswim'"):
        studies.recorded("../riverswim")

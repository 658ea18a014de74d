import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from pacmarl import llm

SHARED_CASES = Path(__file__).parents[3] / "shared" / "cases"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Three crates of 14.\n#### 42", "42"),
        ("#### 2,500,000", "2500000"),
        ("#### -$1,200.50", "-1200.5"),
        ("#### 5\nOn reflection:\n#### 6\nThat took 2 tries.", "6"),
        ("#### Step 1\nWe get \\boxed{8}.", "8"),
        ("#### 1. Add them\nThe answer is 8.", "8"),
        ("#### 12 apples", "12"),
        ("It comes to €45.00.", "45"),
        ("It fell to \N{MINUS SIGN}4 overnight", "-4"),
        ("Take pages 10-15", "15"),
        ("(7+1)-3", "3"),
        ("about .25 of it", "1/4"),
        ("The winners were 3,4", "4"),
        ("$\\boxed{\\$12{,}750}$ after 2 years", "12750"),
        ("\\boxed{-\\dfrac{5}{8}}", "-5/8"),
        ("\\boxed{14 \\text{ days}} in 1 go", "14"),
        ("The answer is 11, because 5 and 6 make it.", "11"),
        ("The answer is 5 + 6 = 11 cats in 2 homes", "11"),
        ("**Final Answer:** 90% of 200", "90"),
        ("2*4=<<2*4=8>>8\nA: 8\n", "8"),
        ("Shop A: 5 pens\nIn all there are 9", "9"),
        ("So it is \\boxed{6 \\cdot 7 = 42}.", "42"),
        ("The answer is 6 boxes * 7 pens = 42 pens, since 42 - 2 = 40", "42"),
        ("The answer is 42 (as 42 - 2 = 40)", "42"),
        ("<ANSWER>\n31\n</ANSWER> after 3 tries", "31"),
        ("It cost $2.25 Billion", "2250000000"),
        ("\\boxed{12\\,500}", "12500"),
        ("The answer is 12 500 km", "12500"),
        ("Rows of 12 500", "500"),
        ("The answer is -3 3/4", "-15/4"),
        ("\\boxed{3\\frac{3}{4}}", "15/4"),
        ("She needs 3¾ cups", "15/4"),
        ("It holds 60 \\text{m}^{3}", "60"),
        ("It fell to \N{EN DASH}4", "-4"),
        ("Take pages 10\N{EN DASH}15", "15"),
        ("\\boxed{5\\sqrt{3}}", None),
        ("\\boxed{5x - 1}", None),
        ("The answer is 6 \\times 7", None),
        ("28 * 5 = 140 km\n\nSo she cycles 140 km in 5 days.", "140"),
        ("6 * 12 = 72. After selling 50 of the 72, he has 22.", "22"),
        ("6 * 12 = 72. That leaves 6.", "6"),
        ("36 + 6 = 42\nAnswer: In 6 years she will be 42.", "42"),
        ("36 + 6 = 42\nThe answer is 6, not 42.", "6"),
        ("The answer is 0", "0"),
        ("The answer is 1/0", None),
        ("No idea.", None),
        ("####", None),
        ("9" * 5000, None),
        ("__import__('os')._exit(3) ** 2", "2"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_answers_are_read_as_a_person_would(text, value):
    assert llm.extract_answer(text) == (value and Fraction(value))


def test_any_amount_survives_being_written_as_money():
    for cents in np.random.default_rng(0).integers(-(10**10), 10**10, 200).tolist():
        written = f"{'-' * (cents < 0)}${abs(cents) // 100:,}.{abs(cents) % 100:02}"
        assert llm.extract_answer(f"After 3 days he has {written}.") == Fraction(cents, 100)


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("2 1/2", "5/2"),
        ("1 000", "1000"),
        ("\N{EN DASH}5", "-5"),
        ("$1,200.50.", "1200.5"),
        ("1.5 million", "1500000"),
        ("12 miles per hour", "12"),
        ("24 cm^2", "24"),
        ("5kg", "5"),
        ("+40%", "40"),
    ],
)
def test_a_reference_answer_may_be_spelt_in_any_usual_way(written, value):
    assert llm.Problem("How many?", f"Count.\n#### {written}\n").value == Fraction(value)


@pytest.mark.parametrize(
    "written",
    ["3\\sqrt{2}", "2x+1", "2x", "2 pi", "2π", "3 or 4", "1,5", "10-15", "2^3", "1e3", "5k", "3:30"]
    + ["3 and a half", "about", "12 3", "x > 4"],
)
def test_a_reference_answer_that_is_not_one_number_is_refused_with_its_line(written, tmp_path):
    lines = [json.dumps({"question": "How many?", "answer": f"#### {a}"}) for a in (1, written)]
    (tmp_path / "mine.jsonl").write_text("\n".join(lines))
    with pytest.raises(ValueError, match="line 2: .* exactly one number"):
        llm.read_problems(tmp_path / "mine.jsonl")


def test_something_other_than_text_is_refused():
    with pytest.raises(ValueError, match="text must be a string, got 18"):
        llm.extract_answer(18)


@pytest.mark.skipif(not SHARED_CASES.exists(), reason="no reference cases beside the repository")
@pytest.mark.parametrize("name", ["answers.jsonl", "harder-answers.jsonl"])
def test_reference_cases(name):
    for case in map(json.loads, (SHARED_CASES / name).read_bytes().splitlines()):
        assert llm.extract_answer(case["text"]) == (case["value"] and Fraction(case["value"])), case


@pytest.mark.parametrize("name", llm.__all__)
def test_each_public_name_is_found(name):
    assert getattr(llm, name).__name__ == name


def test_the_objectives_need_only_torch():
    program = (
        "import sys; sys.modules.update(transformers=None, peft=None)\n"
        "from pacmarl import llm; print(llm.kl_estimate.__name__)"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "kl_estimate\n"


def test_without_the_extra_answers_work_and_the_rest_says_what_to_install():
    program = (
        "import sys; sys.modules.update(torch=None, transformers=None, peft=None, pooch=None)\n"
        "from pacmarl import llm\n"
        "print(llm.extract_answer('#### 1,234'), len(llm.practice_problems(2)))\n"
        "llm.train"
    )
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout.split() == ["1234", "2"]
    assert 'pip install ".[llm]"' in run.stderr.splitlines()[-1]

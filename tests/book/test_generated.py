"""The parts of the teaching guide, the benchmarks and the exercises that are generated."""

import re

import torch

from book.chapters import ROOT, chapters
from book.extension import exercises, reference, teaching
from tests.marks import house_style, whole_book


def test_the_diagram_leaves_out_arrows_that_others_imply():
    needs = {1: set(), 2: {1}, 3: {1, 2}, 4: {1}, 5: {1, 3, 4, 6}, 6: {2, 5}}
    assert teaching.direct_needs(needs) == {1: set(), 2: {1}, 3: {2}, 4: {1}, 5: {3, 4}, 6: {5}}


@house_style
def test_every_later_chapter_names_an_earlier_one_that_it_builds_on():
    needs = {int(path.name[:2]): teaching.builds_on(notebook) for path, notebook in chapters()}
    alone = [number for number, direct in teaching.direct_needs(needs).items() if not direct]
    assert alone == [1], "in each overview, link to a chapter between *Builds on:* and *Time:*"
    assert "Chapter 2 builds on chapter 1." in teaching.dependency_diagram()


@whole_book
def test_the_short_courses_name_parts_that_exist_and_fit_their_time():
    def minutes(choices):
        chosen = teaching.chosen_parts(*choices.split())
        assert sum(len(plan) for _, plan in chosen) == len(re.findall("[:,]", choices)), choices
        return sum(part.minutes for _, plan in chosen for part in plan)

    guide = (ROOT / "book/teaching.md").read_text(encoding="utf-8")
    units, tutorial = (
        [minutes(choices) for choices in re.findall(r"generated: meeting (.*?)-->", text)]
        for text in guide.split("### A three-hour tutorial")
    )
    assert len(units) == 8 and 70 <= min(units) <= max(units) <= 80
    assert 160 <= sum(tutorial) <= 170


def test_the_times_of_the_studies_come_from_their_records():
    assert "| `riverswim` | 900 | 0.1 |" in reference.study_times().splitlines()


def test_an_example_shows_a_tensor_as_it_was_typed():
    shown = exercises._example("f", (torch.tensor([0.9, 0.3]), torch.tensor([2])), 1)
    assert shown == ">>> f(torch.tensor([0.9, 0.3]), torch.tensor([2]))\n1"

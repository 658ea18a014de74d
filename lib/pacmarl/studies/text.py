"""Values as text, in a CSV file and on the command line, and back again unchanged."""

import csv
import io
import shlex
from collections.abc import Iterable
from typing import Any

from pacmarl._arguments import as_count
from pacmarl.studies.study import Row, Study

WORDS = {"true": True, "false": False, "none": None}


def parse_value(text: str) -> Any:
    """The number, bool or None that `text` spells, or else the text itself."""
    for number in (int, float):
        try:
            return number(text)
        except ValueError:
            continue
    return WORDS.get(text.lower(), text)


def to_csv(rows: list[Row]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    file = io.StringIO()
    writer = csv.writer(file, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(_to_cell, columns))
    writer.writerows([_to_cell(row.get(column)) for column in columns] for row in rows)
    return file.getvalue()


def from_csv(text: str) -> list[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # a cell may hold a long text
    lines = [list(map(_from_cell, line)) for line in csv.reader(io.StringIO(text, newline=""))]
    return [dict(zip(lines[0], line, strict=True)) for line in lines[1:]]


def _to_cell(value: Any) -> Any:
    # Quoting does not stop a spreadsheet from running "=A1" or from reading "1/2" as a date.
    # A leading apostrophe does, and it also tells the text "7" from the number 7.
    if isinstance(value, str) and not (value[:1].isalpha() and parse_value(value) == value):
        return "'" + value
    return value


def _from_cell(cell: str) -> Any:
    if cell.startswith("'"):
        return cell[1:]
    return parse_value(cell) if cell else None


def parse_settings(study: Study, assignments: Iterable[str]) -> dict[str, list[Any]]:
    """Read `NAME=VALUE[,VALUE...]` assignments. The study's own values say which kind is meant."""
    settings: dict[str, list[Any]] = {}
    for assignment in assignments:
        name, _, listed = (part.strip() for part in assignment.partition("="))
        lines = list(csv.reader(listed.splitlines(), skipinitialspace=True))
        texts = [text.strip() for line in lines for text in line]
        if len(lines) != 1 or not all(texts):
            raise ValueError(f"--set takes NAME=VALUE[,VALUE...], got {assignment!r}")
        if name in settings:
            raise ValueError(f"{name} is set twice; list its values once, as {name}=A,B")
        kinds = {type(value) for value in study.grid.get(name, [None])}
        settings[name] = [_parse_setting(name, text, kinds) for text in texts]
    return settings


def _parse_setting(name: str, text: str, kinds: set[type]) -> Any:
    if kinds == {str}:
        return text
    value = parse_value(text)
    if kinds == {bool} and not isinstance(value, bool):
        raise ValueError(f"{name} must be true or false, got {text!r}")
    if kinds <= {int, float} and isinstance(value, str | bool):
        raise ValueError(f"{name} must be a number, got {text!r}")
    if float in kinds and type(value) is int:
        return float(value)
    return as_count(value) if int in kinds else value


def command_line(source: str, original: Study, study: Study) -> str:
    """The shell command that runs `study`, where `source` names the `original` that it varies."""
    words = ["pacmarl", "run", source, "--out", f"results/{study.name}"]
    for name, values in study.grid.items():
        if values != original.grid[name]:
            listed = io.StringIO()
            csv.writer(listed, lineterminator="").writerow(map(str, values))
            words += ["--set", f"{name}={listed.getvalue()}"]
    return shlex.join(words)

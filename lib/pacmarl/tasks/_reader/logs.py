"""A log: its rewards as numbers, and the labels that group them.

Every row is read, or is empty, or is skipped on request and counted, or stops the reading by name.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from pacmarl.tasks._reader import cells, summaries
from pacmarl.tasks._reader.tables import file_blocks, files_in, frame_blocks, naming, plain

Source: TypeAlias = str | Path | pd.DataFrame
Range = tuple[float, float]

# The columns in which each label is looked for, unless the caller names one.
USUAL = {
    "prompt": (
        "prompt",
        "prompt_id",
        "question",
        "question_id",
        "problem",
        "problem_id",
        "input",
        "query",
        "instruction",
    ),
    "step": ("step", "global_step", "iteration"),
    "seed": ("seed", "run", "run_id"),
    "samples": ("samples", "prompts", "num_samples", "n_samples", "prompts_seen", "n"),
    "role": ("agent", "agent_id", "agent_name", "role"),
    "rollout": (
        "rollout",
        "rollout_id",
        "episode",
        "episode_id",
        "trajectory",
        "trajectory_id",
        "trace_id",
        "sample_id",
    ),
}


@dataclass(frozen=True)
class Log:
    name: str  # of the file or folder, for messages
    rewards: pd.DataFrame  # floats, with NaN where one is missing; indexed by row number
    labels: pd.DataFrame  # categories: "file", and each of `USUAL` that was found
    prompts: pd.Series  # how each prompt starts, indexed by the digest that is its label
    columns: dict[str, str]  # the column that each label came from
    unit: str  # "row", "line" or "item"
    skipped: int = 0
    notes: tuple[str, ...] = ()

    def refuse(self, faulty: np.ndarray, column: str, message: str) -> None:
        if faulty.any():
            raise self.fault(int(faulty.argmax()), column, message)

    def fault(self, position: int, column: str, message: str) -> ValueError:
        file, row = self.labels.file.iat[position], self.rewards.index[position]
        return ValueError(f"{file}: {self.unit} {row}, column {column!r}: {message}")

    def select(self, keep: np.ndarray) -> "Log":
        return replace(self, rewards=self.rewards[keep], labels=self.labels[keep])

    def codes(self, *labels: str) -> np.ndarray:
        """A number from 0 for each combination of those of the labels that the log has."""
        codes = np.zeros(len(self.labels), np.int64)
        for label in self.labels.columns.intersection(labels):
            own = self.labels[label].cat
            codes = pd.factorize(codes * (len(own.categories) + 1) + own.codes.to_numpy() + 1)[0]
        return codes

    def counts(self, label: str) -> np.ndarray:
        """A label such as the step as numbers, with NaN for any that is not a count."""
        own = self.labels[label].cat
        text = own.categories.astype(str)
        # 1.000 is a thousand in much of the world, and one in the rest.
        text = text.where(~text.str.fullmatch(r"[1-9]\d{0,2}\.\d{3}"), "")
        text = text.str.replace("[,' _\xa0\u202f]([0-9]{3})", r"\1", regex=True)
        numbers = np.append(pd.to_numeric(text, errors="coerce").to_numpy(float), np.nan)
        return np.where((numbers >= 0) & (numbers < np.inf), numbers, np.nan)[own.codes]


def find(header: Sequence[str], names: Sequence[str]) -> str | None:
    """The header's own spelling of the first of the names that it has."""
    spellings = {plain(column): column for column in header[::-1]}
    return next((spellings[plain(name)] for name in names if plain(name) in spellings), None)


def require_column(header: Sequence[str], name: str, option: str) -> None:
    if find(header, [name]) is None:
        found = ", ".join(repr(other[:30]) for other in header[:12])
        raise ValueError(
            f"no column {name!r} among {found}{', ...' * (len(header) > 12)}; "
            f"{option} names another"
        )


def read_log(
    source: Source,
    rewards: Callable[[list[str]], list[str]],
    expected: Sequence[str],
    labels: Mapping[str, str | None],
    ranges: Range | Mapping[str, Range],
    name: str = "the table",
) -> Log:
    """Read the columns that `rewards` picks from the header, and the `labels` that are there.

    A label maps to its column, to None for the usual ones, or to "" to go without. `expected`
    helps to find the header. `ranges` is one range, or one for each column and "" for the rest.
    """
    ranges = _checked(ranges)
    seen: dict[str, None] = {}
    names: list[str] = []
    columns: dict[str, str] = {}

    def choose(header: list[str]) -> list[int]:
        if not seen.keys() >= set(header):  # A later file or line may bring another column.
            seen.update(dict.fromkeys(header))
            names[:] = rewards(list(seen))
            columns.update(_label_columns(list(seen), labels) | columns)
        wanted = {*map(plain, [*names, *columns.values()])}
        return [position for position, column in enumerate(header) if plain(column) in wanted]

    files: dict[str, int] = {}  # the rows of each
    tables, unit = [], "row"
    hints = [*expected, *(column or label for label, column in labels.items())]
    paths, notes = _paths(source)
    readers = [(str(path), file_blocks(path, choose, hints)) for path in paths]
    for file, blocks in readers or [(name, frame_blocks(source, choose))]:
        with naming(file):
            for block in blocks:
                own = {f"{n}:": cells.numbers(block, n, _range_of(n, ranges)) for n in names}
                for label, column in columns.items():
                    if label == "prompt":
                        own["prompt"], own["start"] = cells.prompts(block, column)
                    else:
                        own[label] = cells.labels(block, column)
                tables.append(pa.table({**own, "row": block.rows}))
                files[file], unit = files.get(file, 0) + len(block.rows), block.unit
    name = name if isinstance(source, pd.DataFrame) else str(source)
    if not sum(files.values()):
        raise ValueError(f"{name}: it holds no rollouts")
    if stray := ranges.keys() - {"", *map(plain, names)}:
        raise ValueError(f"range is given for {min(stray)!r}, which is not among {names}")
    table = pa.concat_tables(tables, promote_options="default")
    rows = pd.Index(table["row"].to_numpy(), name="row")
    found = {label: table[label].to_pandas().array for label in columns if label != "prompt"}
    starts = pd.Series()
    if "prompt" in columns:
        found["prompt"], starts = _numbered_prompts(table)
    found["file"] = pd.Categorical.from_codes(
        np.repeat(np.arange(len(files)), list(files.values())), pd.Index(files)
    )
    if labels.get("seed") == "file" and "seed" not in columns:
        found["seed"], columns["seed"] = found["file"], "file"
    values = pd.DataFrame({n: table[f"{n}:"].to_numpy() for n in names}, rows)
    del table, tables
    pa.default_memory_pool().release_unused()
    log = Log(name, values, pd.DataFrame(found, rows), starts, columns, unit, notes=notes)
    at = summaries.first_among(found["prompt"].codes, starts) if "prompt" in found else None
    if at is not None:
        label = starts[found["prompt"][at]]
        raise log.fault(at, columns["prompt"], f"{label!r} {summaries.ADVICE}")
    return log


def _numbered_prompts(table: pa.Table) -> tuple[pd.Categorical, pd.Series]:
    codes, digests = pd.factorize(pd.arrays.ArrowExtensionArray(table["prompt"]))
    new = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    starts = pd.arrays.ArrowExtensionArray(table["start"].filter(new).cast(pa.string()))
    index = pd.Index(digests.to_numpy(np.int64))
    return pd.Categorical.from_codes(codes, index), pd.Series(starts, index)


def complete(log: Log, skip_missing: bool, labels: Sequence[str] = ()) -> Log:
    """Refuse or skip the rows that lack a reward, or one of the `labels`."""
    absent = pd.concat([log.rewards.isna(), log.labels[list(labels)].isna()], axis=1)
    missing = absent.to_numpy().any(axis=1)
    if missing.any() and (missing.all() or not skip_missing):
        position = int(missing.argmax())
        at = int(absent.iloc[position].argmax()) - log.rewards.shape[1]
        what, column = (
            (labels[at], log.columns[labels[at]])
            if at >= 0
            else ("reward", log.rewards.columns[at])
        )
        advice = "no row is complete" if missing.all() else "--skip-missing skips such rows"
        raise log.fault(position, column, f"the {what} is missing; {advice}")
    if not (skipped := int(missing.sum())):
        return log
    note = (
        f"Skipped {skipped:,} of the {len(missing):,} rollouts of {log.name} for a missing value. "
        "That biases the result if failures are the likelier to go unscored."
    )
    return replace(log.select(~missing), skipped=skipped, notes=(*log.notes, note))


def rescaled(log: Log, ranges: Range | Mapping[str, Range]) -> Log:
    """The log with each reward's range mapped to [0, 1]."""
    checked = _checked(ranges)
    low, high = np.transpose([_range_of(name, checked) for name in log.rewards])
    if not low.any() and (high == 1).all():
        return log
    marks = log.rewards.columns[(high > 1) & (log.rewards.max() == 1) & (log.rewards.min() >= 0)]
    notes = [
        f"Column {name!r} uses only 0 to 1 of its range, so it now counts for little."
        for name in marks
    ]
    return replace(log, rewards=(log.rewards - low) / (high - low), notes=(*log.notes, *notes))


def _checked(ranges: Range | Mapping[str, Range]) -> dict[str, Range]:
    by_column = dict(ranges) if isinstance(ranges, Mapping) else {"": ranges}
    for ends in by_column.values():
        if np.shape(ends) != (2,) or not all(np.isreal(ends)) or not ends[0] < ends[1]:
            raise ValueError(f"range must be two numbers, the lower first, got {ends!r}")
    return {"": (0, 1)} | {plain(name): ends for name, ends in by_column.items()}


def _range_of(name: str, ranges: dict[str, Range]) -> Range:
    return ranges.get(plain(name), ranges[""])


def _paths(source: Source) -> tuple[list[Path], tuple[str, ...]]:
    """The files to read, and a note on any that a folder's reading leaves out."""
    if isinstance(source, pd.DataFrame):
        return [], ()
    found, others = files_in(Path(source)) if Path(source).is_dir() else ([Path(source)], [])
    if not others:
        return found, ()
    return found, (
        f"Read only the {found[0].suffix} files of {source}, and not {others[0].name!r}"
        + (f" or {len(others) - 1:,} more." if len(others) > 1 else "."),
    )


def _label_columns(header: list[str], labels: Mapping[str, str | None]) -> dict[str, str]:
    for label, column in labels.items():
        if column and (label, column) != ("seed", "file"):
            require_column(header, column, f"--{label}")
    found = {
        label: find(header, USUAL[label] if column is None else [column])
        for label, column in labels.items()
        if column != ""
    }
    return {label: column for label, column in found.items() if column is not None}

"""Work through a study's runs, and save each as it ends."""

import functools
import os
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

from pacmarl._arguments import plain_numbers, require_count
from pacmarl._files import claim
from pacmarl._progress import progress
from pacmarl.studies import folder
from pacmarl.studies.catalogue import CATALOGUE, find_study
from pacmarl.studies.environment import describe_environment
from pacmarl.studies.script import refused_exit
from pacmarl.studies.study import Row, Study, plain
from pacmarl.studies.text import command_line
from pacmarl.studies.workers import Job, locally, on_dask, portable

Outcome = tuple[int, dict[str, Any]]  # a run's number, and what is saved of it


@plain_numbers
def run_study(
    study: Study | str,
    out: str | os.PathLike[str],
    *,
    settings: Mapping[str, Any] | None = None,
    workers: int = 1,
    scheduler: str | None = None,
) -> folder.Results:
    """Run a `Study`, or the one that `find_study` finds, and keep its results in the folder `out`.

    `settings` replaces values of the grid, as in `{"m": 8, "seed": range(20)}`. One worker runs in
    this process, and more run as local processes. With `scheduler`, the address of a Dask
    scheduler, its workers do the runs; they need pacmarl installed, but no access to `out`.

    Each run is saved when it ends, so the same call resumes an interrupted study, and a larger
    grid runs only what is new. A folder that holds runs outside the grid, or that another process
    is working in, is refused.

    >>> import tempfile
    >>> study = studies.Study("squares", "A toy.", lambda seed: [{"y": seed**2}], {"seed": (2, 3)})
    >>> with tempfile.TemporaryDirectory() as out:
    ...     studies.run_study(study, out).table.to_dict("list")
    {'seed': [2, 3], 'y': [4, 9]}
    """
    where = Path(out).absolute()  # before the study's code can change the working folder
    original = find_study(study) if isinstance(study, str) else study
    varied = original.with_settings(**(settings or {}))
    command = command_line(study, original, varied) if isinstance(study, str) else _command(varied)
    return complete(varied, where, command, workers, scheduler)


def complete(
    study: Study, out: Path, command: str | None, workers: int, scheduler: str | None
) -> folder.Results:
    """Do whichever runs of `study` the folder `out` still lacks."""
    require_count("workers", workers)
    if scheduler is not None and workers != 1:
        raise ValueError(f"give workers or scheduler, not both; got {workers} and {scheduler!r}")
    refusal = f"another study is running in {out}; wait, or stop it first"
    with claim(out, ".lock", refusal), folder.kept_finished(out):
        waiting = folder.begin(out, study, command)
        if waiting:
            sent = replace(study, run=portable(study.run)) if scheduler or workers > 1 else study
            jobs = [_job(sent, *run, None if scheduler else out) for run in waiting.items()]
            total = len(study.runs())
            outcomes = locally(jobs, workers) if scheduler is None else on_dask(jobs, scheduler)
            bar = progress(desc=study.name, total=total, initial=total - len(jobs), unit="run")
            with bar, closing(outcomes):
                for number, run in outcomes:
                    folder.save_run(out, number, run)
                    bar.update()
        folder.finish(out)
        return folder.load(out)


def _command(study: Study) -> str | None:
    """The command for a `Study` object, if it is one of the book's with other values."""
    if study.name not in CATALOGUE:
        return None
    original = find_study(study.name)
    same = original.run is study.run and original.grid.keys() == study.grid.keys()
    return command_line(study.name, original, study) if same else None


def _job(study: Study, number: int, settings: Row, out: Path | None) -> Job:
    run = study.run
    if study.resumable:
        run = functools.partial(run, folder=out and folder.checkpoints(out, settings))
    return functools.partial(_do_run, run, number, settings)


def _do_run(run: Callable[..., Any], number: int, settings: Row) -> Outcome:
    label = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    start, cpu_start = time.perf_counter(), time.process_time()
    try:
        try:
            rows = _tidy(run(**settings), settings)
        except SystemExit as exit:
            raise refused_exit(exit) from exit
    except Exception as error:
        error.add_note(f"(in the run with {label})")
        raise
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    timing = {"seconds": seconds, "cpu_seconds": cpu_seconds}
    return number, {"rows": rows, **timing, "environment": describe_environment()}


def _tidy(rows: Any, settings: Row) -> list[Row]:
    """A run's rows, each led by the settings that produced it."""
    if not isinstance(rows, Sequence) or not all(isinstance(row, Mapping) for row in rows):
        raise ValueError(f"a run must return a list of dicts, got {rows!r:.80}")
    rows = [{str(name): plain(name, value) for name, value in row.items()} for row in rows]
    clashes = {
        name for row in rows for name in settings.keys() & row if row[name] != settings[name]
    }
    if clashes:
        raise ValueError(f"a run's column {min(clashes)!r} would overwrite that setting; rename it")
    return [settings | row for row in rows]

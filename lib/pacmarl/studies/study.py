"""A study, and the runs that its grid stands for."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pacmarl._arguments import as_count, require_choice, require_count

Row = dict[str, Any]


@dataclass(frozen=True)
class Study:
    """An experiment to repeat at every combination of some settings.

    `grid` maps each setting, `seed` among them, to a tuple of values. `run(**settings)` takes one
    value of each and returns a list of rows, each a dict from column names to values. A value is
    a number, text, a bool or None. `run` must draw all its randomness from `seed`: that is what
    makes the results independent of where, and in which order, the runs happen.

    If the study is `resumable`, `run` also gets `folder`: a path of its own inside the study's
    folder, for checkpoints from which an interrupted run can carry on. On a cluster it gets None.
    """

    name: str
    summary: str
    run: Callable[..., Sequence[Mapping[str, Any]]]
    grid: Mapping[str, Sequence[Any]]
    resumable: bool = False

    def __post_init__(self) -> None:
        grid = {name: _axis(name, values) for name, values in self.grid.items()}
        if "seed" not in grid:
            raise ValueError(f"grid must have a setting named 'seed', got {list(grid)}")
        if self.resumable and "folder" in grid:
            raise ValueError("grid must have no setting named 'folder' if the study is resumable")
        grid["seed"] = tuple(map(as_count, grid["seed"]))
        for seed in grid["seed"]:
            require_count("seed", seed, least=0)
        object.__setattr__(self, "grid", grid)

    def with_settings(self, **settings: Any) -> "Study":
        """The same study with other values, one or several, for some of its settings."""
        for name in settings:
            require_choice(f"a setting of {self.name}", name, self.grid)
        return replace(self, grid={**self.grid, **settings})

    def runs(self) -> list[Row]:
        """The settings of every run, in order. The grid's last setting changes fastest."""
        combinations = itertools.product(*self.grid.values())
        return [dict(zip(self.grid, values, strict=True)) for values in combinations]


def plain(name: str, value: Any) -> Any:
    """`value` as a built-in scalar, which one cell of a table can hold."""
    value = value.item() if isinstance(value, np.generic) else value
    if not isinstance(value, str | int | float | None):
        raise ValueError(f"{name} must be a number, text, a bool or None, got {value!r}")
    return value


def _axis(name: str, values: Any) -> tuple[Any, ...]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    axis = tuple(plain(name, value) for value in (values if several else [values]))
    # A repeated seed would pass for an independent run and shrink the error bars.
    if not axis or len(set(axis)) < len(axis):
        raise ValueError(f"{name} must have at least one value and no repeats, got {axis!r}")
    if any(isinstance(value, float) and math.isnan(value) for value in axis):
        raise ValueError(f"{name} must not be NaN, got {axis!r}")
    return axis

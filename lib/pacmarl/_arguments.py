"""Argument checks. Each error names the argument, its value and its valid range."""

import functools
import inspect
import math
from collections.abc import Callable, Collection
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

Target = TypeVar("Target", bound=Callable[..., Any])

# The built-in types come first, since asking an abstract class takes ten times as long.
_REAL, _WHOLE = (float, int, Real), (int, Integral)
_COUNTS = (int, int | None)


def plain_numbers(target: Target) -> Target:
    """Give a function or class Python's numbers for NumPy's, and a count of 1e6 as an int.

    NumPy's scalars keep their width in arithmetic, so that twice `uint8(200)` is 144.
    """
    if isinstance(target, type):
        target.__init__ = plain_numbers(target.__init__)  # type: ignore[misc]
        return target
    parameters = inspect.signature(target).parameters.values()
    counted = [(place, p.name) for place, p in enumerate(parameters) if p.annotation in _COUNTS]
    counts = {key for place_and_name in counted for key in place_and_name}

    def plain(key: int | str, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        return as_count(value) if key in counts else value

    @functools.wraps(target)
    def call(*values: Any, **named: Any) -> Any:
        named = {name: plain(name, value) for name, value in named.items()}
        return target(*map(plain, range(len(values)), values), **named)

    return call  # type: ignore[return-value]


def as_count(value: Any) -> Any:
    """A whole number written as a float, such as 1e6, as an int. Anything else is left alone."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def require_between(name: str, value: float, low: float, high: float, ends: str = "()") -> None:
    """Require a number in the interval whose brackets are `ends`, such as "[)". NaN fails."""
    inside = (
        isinstance(value, _REAL)
        and (low <= value if ends[0] == "[" else low < value)
        and (value <= high if ends[1] == "]" else value < high)
    )
    if not inside:
        interval = f"{ends[0]}{low:g}, {high:g}{ends[1]}"
        raise ValueError(f"{name} must be a number in {interval}, got {value!r}")


def require_positive(name: str, value: float) -> None:
    require_between(name, value, 0, math.inf)


def require_count(name: str, value: int, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, _WHOLE) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, got {value!r}")


def require_choice(name: str, value: object, choices: Collection[object]) -> None:
    if value not in tuple(choices):
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{name} must be one of {listed}, got {value!r}")


def require_methods(name: str, value: object, methods: Collection[str]) -> None:
    if isinstance(value, type):
        raise ValueError(f"{name} must be an object, got the class {value.__name__}; call it")
    if missing := [method for method in methods if not callable(getattr(value, method, None))]:
        raise ValueError(
            f"{name} must have the methods {', '.join(methods)}, "
            f"and {type(value).__name__} has no {missing[0]}"
        )

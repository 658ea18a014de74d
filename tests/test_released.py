"""A call that a release accepted is still accepted. `released.txt` has those of commit 0d01c13."""

import inspect
import pkgutil
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("released.txt").read_text(encoding="utf-8").splitlines()


def forms(target):
    """The signature without types, and then with ever fewer of its optional last parameters."""
    found = inspect.signature(target).parameters.values()
    parameters = [parameter.replace(annotation=parameter.empty) for parameter in found]
    while True:
        yield " ".join(str(inspect.Signature(parameters)).split())
        if not parameters or parameters.pop().default is inspect.Parameter.empty:
            return


def test_every_released_name_keeps_its_parameters_and_their_defaults():
    for line in RELEASED:
        name = line.partition("(")[0]
        target = pkgutil.resolve_name(f"pacmarl.{name.replace('.', ':', 1)}")
        assert line == name or line in [name + form for form in forms(target)]


@pytest.mark.parametrize(
    "later, compatible",
    [
        (lambda a, b=1, *, c=2: 0, True),
        (lambda a, b=2: 0, False),
        (lambda a, c=2, b=1: 0, False),
        (lambda a, *, b=1: 0, False),
        (lambda a, b=1, *, c: 0, False),
    ],
)
def test_only_a_new_optional_parameter_passes_for_no_change(later, compatible):
    assert ("(a, b=1)" in forms(later)) == compatible

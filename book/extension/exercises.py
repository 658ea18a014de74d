"""Exercises on the site: a box that judges a number, or a function's stub with example cases."""

import ast
import itertools
import json
import re
from collections.abc import Container
from html import escape
from typing import Any

import numpy as np
from nbformat import NotebookNode

from pacmarl.notebook import FunctionCheck, NumberCheck, fingerprint

_EXAMPLES = 3
_LARGEST_EXPONENT = 30


def checks_of(notebook: NotebookNode) -> dict[str, NumberCheck | FunctionCheck]:
    """A chapter's checks by name. The cell that makes them needs only the imports."""
    names: dict[str, Any] = {}
    for cell in notebook.cells:
        if cell.id in ("imports", "exercise-checks"):
            exec(cell.source, names)
    return {k: v for k, v in names.items() if isinstance(v, NumberCheck | FunctionCheck)}


def stub(
    cell: NotebookNode, checks: dict[str, NumberCheck | FunctionCheck], link: str
) -> list[NotebookNode | str]:
    """What stands on the page for a cell that ends by calling a check."""
    last = ast.parse(cell.source).body[-1]
    match last:
        case ast.Expr(ast.Call(ast.Name(name), [argument])) if name in checks:
            check = checks[name]
        case _:
            raise ValueError(f"the stub {cell.id!r} must end by calling its check")
    if isinstance(check, NumberCheck):
        return [answer_box(cell.id, check)]
    code = "\n".join(cell.source.splitlines()[: last.lineno - 1]).strip()
    cases = check.cases[:_EXAMPLES]
    examples = "\n".join(_example(ast.unparse(argument), *case) for case in cases)
    return [
        f'<div class="stub" id="{cell.id}">',
        f"```python\n{code}\n```\n\nFor example:\n\n```pycon\n{examples}\n```",
        f'<p class="screen-only">{link} to have yours checked.</p></div>',
    ]


def solution_code(source: str, checks: Container[str]) -> str:
    """A solution without the calls to its check, which no page shows. What they compute stays."""
    lines = source.splitlines()
    asserts = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Assert)]
    for statement in sorted(asserts, key=lambda node: -node.lineno):
        match statement:
            case ast.Assert(ast.Call(ast.Name(name), [answer])) if name in checks:
                kept = [] if isinstance(answer, ast.Name | ast.Constant) else [ast.unparse(answer)]
            case ast.Assert(ast.UnaryOp(ast.Not(), ast.Call(ast.Name(name)))) if name in checks:
                kept = []
            case _:
                continue
        indent = " " * statement.col_offset
        lines[statement.lineno - 1 : statement.end_lineno] = [indent + line for line in kept]
    code = re.sub(r"\A# @title .*", "", "\n".join(lines))  # Colab's name for the fold
    code = re.sub(r"(?m)^with as_reported\(\):.*$(?!\n )", "", code)  # now empty
    return re.sub(r"\n{4,}", "\n\n\n", code).strip()


def answer_box(anchor: str, check: NumberCheck) -> str:
    return (
        f'<form class="attempt" id="{anchor}" data-check="{escape(json.dumps(as_data(check)))}">'
        '<label>Your answer <input autocomplete="off" spellcheck="false" maxlength="40"></label>'
        '<button>Check</button><output aria-live="polite"></output></form>'
    )


def as_data(check: NumberCheck) -> dict[str, Any]:
    """What answers.js needs. The page holds the solution anyway, so it may hold the number."""
    return {"answer": _answer(check), "digits": check.digits, "mistakes": [*check.mistakes.items()]}


def _answer(check: NumberCheck) -> float:
    """Find the number behind a fingerprint, by trying them all."""
    exponents = sorted(range(-_LARGEST_EXPONENT, _LARGEST_EXPONENT), key=abs)
    mantissas = [0, *range(10 ** (check.digits - 1), 10**check.digits)]
    for exponent, sign, mantissa in itertools.product(exponents, "+-", mantissas):
        value = float(f"{sign}{mantissa}e{exponent}")
        if fingerprint(value, check.digits) == check.digest:
            return value
    raise ValueError(f"{check.digest} is the fingerprint of no number of {check.digits} digits")


def _example(function: str, arguments: tuple[Any, ...], expected: Any) -> str:
    return f">>> {function}({', '.join(map(_literal, arguments))})\n{np.array(expected).tolist()}"


def _literal(value: Any) -> str:
    maker = {"ndarray": "np.array", "Tensor": "torch.tensor"}.get(type(value).__name__)
    if maker is None:
        return repr(value)
    array = np.asarray(value)
    if array.dtype == np.float32:  # Widened directly, 0.9 would show as 0.8999999761581421.
        array = array.astype(str).astype(float)
    return f"{maker}({array.tolist()})"

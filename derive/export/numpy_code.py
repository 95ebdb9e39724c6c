"""A derivation's result as a NumPy function."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import Any

import sympy

from derive.errors import DeriveError
from derive.export.numpy_helpers import called_by
from derive.export.numpy_printer import NumpyPrinter
from derive.expressions import build
from derive.expressions.node import Node
from derive.expressions.nodes import Cases, Density, Distribution, Either, Equation, System
from derive.expressions.queries import has
from derive.kernel.transcript import Transcript

_FUNCTION_NAMES = {"mle": "estimate", "fisher": "information", "posterior": "posterior_parameters"}
_FUNCTION_NAMES |= {"diff": "derivative", "hessian": "hessian", "minimize": "minimizer", "maximize": "maximizer"}


def source(derivation: Transcript) -> str:
    """A module that defines one function of the result's symbols."""
    return _Module(derivation).text


def function(derivation: Transcript) -> Callable[..., Any]:
    """That function. It also takes lists, and refuses an array that would broadcast to a wrong answer."""
    import numpy as np

    module = _Module(derivation)
    namespace: dict[str, Any] = {}
    exec(compile(module.text, "<derive>", "exec"), namespace)  # no text of the user's is in it but identifiers
    plain = namespace[module.name]
    signature = inspect.signature(plain)

    @functools.wraps(plain)
    def checked(*args: Any, **kwargs: Any) -> Any:
        values = signature.bind(*args, **kwargs).arguments
        values |= {name: int(value) for name, value in values.items() if isinstance(value, np.integer)}  # no overflow
        for name, axes in module.axes.items():
            array = np.asarray(values[name])
            if array.ndim == len(axes) + 1 and array.shape[-1] == 1:  # a column
                array = array[..., 0]
            if array.ndim != len(axes):
                raise DeriveError(f"{name} must have the shape ({', '.join(axes)}), not {array.shape}")
            values[name] = array * 1.0
        if module.branches and any(np.ndim(values[name]) for name in values.keys() - module.axes):
            return np.vectorize(plain, otypes=[float], excluded=set(module.axes))(**values)  # a case for each number
        return plain(**values)

    return checked


class _Module:
    def __init__(self, derivation: Transcript) -> None:
        values = _values(derivation.result, derivation.solved)
        stated = isinstance(derivation.result, Equation | System) and not derivation.solved
        solution = "solution" if derivation.verb == "solve" else "value"
        self.name = "residual" if stated else _FUNCTION_NAMES.get(derivation.verb, solution)
        printer = NumpyPrinter(values)
        returned = ", ".join(printer.code(value).text for value in values)
        if isinstance(derivation.result, Distribution) and len(values) == 1:
            returned = f"({returned},)"
        self.branches = len(values) == 1 and values[0].scalar and has(values[0], Cases, Density)
        self.axes = printer.array_axes()
        parameters, preparation = printer.parameters()
        shapes = "; ".join(f"{name}: {' x '.join(axes)}" for name, axes in self.axes.items())
        body = [
            *([f'"""Arrays: {shapes}."""'] if shapes else []),
            *(f"# {name} starts at its member {first}." for name, first in printer.early_starts().items()),
            *(f"# Provided that {_printable(condition)}." for condition in derivation.conditions),
            *preparation,
            f"return {returned}",
        ]
        helpers = called_by(returned)
        code = "".join([*helpers, returned])
        blocks = [
            "".join(f"import {module}\n" for module in ("functools", "math") if f"{module}." in code)
            + "import numpy as np",
            *helpers,
            f"def {self.name}({', '.join(parameters)}):\n" + "\n".join(f"    {line}" for line in body),
        ]
        self.text = "\n\n\n".join(blocks) + "\n"


def _values(result: Node, solved: bool) -> list[Node]:
    """What the function returns: values, a distribution's parameters, or the residuals of unsolved equations."""
    if isinstance(result, sympy.Tuple | System | Either | Distribution):
        return [value for part in result.args for value in _values(part, solved)]
    if isinstance(result, Equation):
        return [result.rhs if solved else build.subtract(result.lhs, result.rhs)]
    return [result]


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)

"""The functions that act entry by entry, and their names in each language."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Function:
    tex: str
    spoken: str
    sympy: str | None  # a name in `sympy`
    numpy: str  # a format for the argument's code
    aliases: tuple[str, ...] = ()  # other names that the reader accepts


FUNCTIONS = {
    "exp": Function(r"\exp", "the exponential of", "exp", "np.exp({})"),
    "log": Function(r"\log", "the log of", "log", "np.log({})", ("ln",)),
    "sqrt": Function(r"\sqrt", "the square root of", "sqrt", "np.sqrt({})"),
    "abs": Function(r"\operatorname{abs}", "the absolute value of", "Abs", "np.abs({})"),
    "sign": Function(r"\operatorname{sign}", "the sign of", "sign", "np.sign({})", ("sgn",)),
    "sin": Function(r"\sin", "the sine of", "sin", "np.sin({})"),
    "cos": Function(r"\cos", "the cosine of", "cos", "np.cos({})"),
    "tan": Function(r"\tan", "the tangent of", "tan", "np.tan({})"),
    "arcsin": Function(r"\arcsin", "the arc sine of", "asin", "np.arcsin({})", ("asin",)),
    "arccos": Function(r"\arccos", "the arc cosine of", "acos", "np.arccos({})", ("acos",)),
    "arctan": Function(r"\arctan", "the arc tangent of", "atan", "np.arctan({})", ("atan",)),
    "sinh": Function(r"\sinh", "the hyperbolic sine of", "sinh", "np.sinh({})"),
    "cosh": Function(r"\cosh", "the hyperbolic cosine of", "cosh", "np.cosh({})"),
    "tanh": Function(r"\tanh", "the hyperbolic tangent of", "tanh", "np.tanh({})"),
    "sigmoid": Function(
        r"\sigma", "the logistic function of", None, "(1 / (1 + np.exp(-({}))))", ("logistic", "expit")
    ),
    "relu": Function(
        r"\operatorname{ReLU}", "the positive part of", None, "np.maximum({}, 0)", ("ReLU", "Relu", "RELU")
    ),
    "gamma": Function(r"\Gamma", "the gamma function of", "gamma", "gamma_function({})"),
    "digamma": Function(r"\psi", "the digamma function of", "digamma", "digamma({})"),
    "trigamma": Function(r"\psi'", "the trigamma function of", "trigamma", "trigamma({})"),
    "erf": Function(r"\operatorname{erf}", "the error function of", "erf", "erf({})"),
    "Phi": Function(r"\Phi", "the normal distribution function of", None, "normal_cdf({})"),
    "factorial": Function("!", "the factorial of", "factorial", "gamma_function({} + 1)"),
}

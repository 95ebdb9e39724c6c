"""The commands and characters that the reader knows."""

from __future__ import annotations

from string import ascii_letters

from derive.expressions.functions import FUNCTIONS


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_GREEK_NAMES = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega epsilon vartheta phi varpi varrho ell"
)
GREEK = {
    c: "\\" + name for c, name in zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩϵϑϕϖϱℓ", _GREEK_NAMES.split(), strict=True)
}
GREEK["ε"] = r"\epsilon"
LETTERS = frozenset({*ascii_letters, *GREEK.values()}) | commands(
    "varepsilon varphi varkappa hbar imath jmath varGamma varDelta varTheta varLambda varXi varPi varSigma varPhi "
    "varPsi varOmega digamma aleph"
)
DIGITS = frozenset("0123456789")
COMBINING = {"\u0302": r"\hat", "\u0304": r"\bar", "\u0305": r"\bar", "\u0303": r"\tilde", "\u20d7": r"\vec"}
UNICODE = {
    **dict.fromkeys("−–—‐‑", "-"), **dict.fromkeys("·⋅∙•", r"\cdot"), **dict.fromkeys("′’", "'"),
    **dict.fromkeys("‖∥", r"\|"), **dict.fromkeys("…⋯", r"\dots"), **dict.fromkeys("⇒⟹", r"\implies"),
    **dict.fromkeys("⇔⟺", r"\iff"), **dict.fromkeys("⊤⊺", r"\top"), **dict.fromkeys("⁄∕÷", "/"),
    "×": r"\times", "∗": "*", "″": "''", "∣": r"\mid", "∂": r"\partial", "∇": r"\nabla", "∑": r"\sum", "∏": r"\prod",
    "∫": r"\int", "√": r"\surd", "∞": r"\infty", "⊙": r"\odot", "∘": r"\circ", "⊗": r"\otimes", "⊘": r"\oslash",
    "≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "≡": r"\equiv", "∼": r"\sim", "∝": r"\propto",
    "∈": r"\in", "→": r"\to", "←": r"\gets", "≔": r"\coloneqq", "≜": r"\triangleq", "⟨": r"\langle", "⟩": r"\rangle",
    **dict.fromkeys("⊥⟂⫫", r"\perp"), "∩": r"\cap", "∪": r"\cup", "¬": r"\neg", "⪰": r"\succeq", "⪯": r"\preceq",
    "⋮": r"\vdots", "⋱": r"\ddots", "±": r"\pm", "†": r"\dagger", "∆": r"\Delta", "\u2126": r"\Omega",
    "𝜑": r"\varphi", "𝜀": r"\varepsilon",  # told apart from φ and ε, which are \phi and \epsilon
    "½": r"\frac12", "⅓": r"\frac13", "⅔": r"\frac23", "¼": r"\frac14", "¾": r"\frac34",
}  # fmt: skip

# Commands that mean the same as another.
SYNONYMS = {
    synonym: standard
    for standard, synonyms in {
        r"\frac": commands("dfrac tfrac cfrac nicefrac sfrac"),
        r"\binom": commands("dbinom tbinom"),
        r"\dots": commands("ldots cdots dotsb dotsc dotsm dotsi dotso hdots vdots ddots"),
        r"\cdot": commands("cdotp bullet centerdot"),
        r"\le": commands("leq leqslant"),
        r"\ge": commands("geq geqslant"),
        r"\ne": commands("neq"),
        r"\succeq": commands("succcurlyeq"),
        r"\preceq": commands("preccurlyeq"),
        r"\neg": commands("lnot"),
        "<": commands("lt"),
        ">": commands("gt"),
        "=": commands("equiv triangleq coloneqq eqqcolon doteq"),
        r"\implies": commands("Rightarrow Longrightarrow therefore"),
        r"\impliedby": commands("Leftarrow Longleftarrow"),
        r"\iff": commands("Leftrightarrow Longleftrightarrow"),
        "|": commands("vert"),
        r"\|": commands("Vert parallel"),
        "[": commands("lbrack"),
        "]": commands("rbrack"),
        r"\{": commands("lbrace"),
        r"\}": commands("rbrace"),
        "(": commands("lparen lgroup"),
        ")": commands("rparen rgroup"),
        "*": commands("ast"),
        "/": commands("div"),
        "^": commands("sp"),
        "_": commands("sb _"),
        r"\\": commands("newline cr"),
        r"\overset": commands("stackrel"),
    }.items()
    for synonym in synonyms
}

SPACES = commands("quad qquad enspace thinspace medspace thickspace space enskip") | {r"\,", r"\;", r"\:", r"\ ", "~"}
SIZES = commands("left right middle mleft mright") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}

BOLD = commands("mathbf boldsymbol bm pmb textbf mathbfit symbf symbfit bold")
UPRIGHT = commands("mathrm text textrm textnormal operatorname mbox hbox textup mathsf textsf mathtt texttt textsc")
ITALIC = commands("mathit textit emph")
ALPHABETS = {
    r"\mathcal": r"\mathcal", r"\mathscr": r"\mathcal", r"\mathfrak": r"\mathfrak",
    **dict.fromkeys(commands("mathbb mathds mathbbm Bbb"), r"\mathbb"),
}  # fmt: skip
FONTS = BOLD | UPRIGHT | ITALIC | frozenset(ALPHABETS)
# The old switches, as in {\bf x}.
SWITCHES = {
    r"\bf": r"\mathbf", r"\boldmath": r"\boldsymbol", r"\rm": r"\mathrm", r"\cal": r"\mathcal",
    r"\sf": r"\mathsf", r"\it": r"\mathit", r"\tt": r"\mathtt",
}  # fmt: skip
ACCENTS = {
    **{accent: accent for accent in commands("hat bar tilde vec dot ddot check breve acute grave underline mathring")},
    r"\widehat": r"\hat", r"\overline": r"\bar", r"\widetilde": r"\tilde", r"\overrightarrow": r"\vec",
    r"\Hat": r"\hat", r"\Bar": r"\bar", r"\Tilde": r"\tilde",
}  # fmt: skip

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}", r"\langle": r"\rangle", r"\lfloor": r"\rfloor", r"\lceil": r"\rceil"}
BARS = {"|": "|", r"\|": r"\|", r"\lvert": r"\rvert", r"\lVert": r"\rVert"}
# The environments of a matrix, and what they put round it.
MATRICES = {
    **dict.fromkeys(("matrix", "pmatrix", "bmatrix", "Bmatrix", "array", "smallmatrix"), ""),
    **dict.fromkeys(("psmallmatrix", "bsmallmatrix"), ""), "vmatrix": "bars", "Vmatrix": "norm",
}  # fmt: skip
RELATIONS = commands("le ge ne sim") | {"=", "<", ">"}
INNER_RELATIONS = RELATIONS | commands("in notin to approx succ succeq prec preceq subset subseteq")
ORDERS = {r"\succeq": "positive semidefinite", r"\succ": "positive definite"}  # of the left side less the right
OTHER_RELATIONS = commands("propto succ succeq prec preceq")  # which notes take apart for themselves
IID = r"\overset{iid}{\sim}"  # one token, however it was written
INDICATORS = ("I", "1", r"\mathbb{1}", r"\mathbb{I}")
TIMES = commands("cdot times") | {"*"}
MATRIX_LETTERS = ("A", "B")  # matrices even in an exponent, where other capitals are numbers
TRANSPOSES = commands("top intercal") | {"T"}

_LETTERED = ("gamma", "Phi")  # functions that are written only as letters
# Operators by the word that an author writes, with or without a backslash or an upright font.
OPERATORS = {
    **{
        word: name
        for name, function in FUNCTIONS.items()
        if name not in _LETTERED
        for word in (name, *function.aliases)
    },
    **dict.fromkeys(("tr", "Tr", "trace", "Trace"), "tr"),
    **dict.fromkeys(("det", "Det"), "det"),
    **dict.fromkeys(("diag", "Diag"), "diag"),
    **dict.fromkeys(("vec", "Vec"), "vec"),
    **dict.fromkeys(("softmax", "Softmax"), "softmax"),
    **dict.fromkeys(("Var", "var"), "Var"),
    **dict.fromkeys(("Cov", "cov"), "Cov"),
    **{word: word for word in ("sec", "csc", "cot", "coth", "sech", "logit", "softplus", "logdet")},
    **{word: word for word in ("log2", "log10", "log1p", "expm1")},
    **{prefix + name: "ar" + name for name in ("sinh", "cosh", "tanh") for prefix in ("a", "ar", "arc")},
    "cosec": "csc",
}
# Runs of letters that are one name, and those that are one before a bracket.
ABBREVIATIONS = frozenset(
    "RSS TSS ESS SSE SSR SST SSB SSW MSE MSR MST MSB MSW RMSE MAE MSPE MAPE AIC BIC DIC WAIC ELBO MLE AUC VIF IQR SNR "  # noqa: SIM905
    "NLL FDR TPR FPR TNR FNR PPV NPV".split()
)
SHORT_FUNCTIONS = frozenset("sd se SD SE Corr corr KL CE CV TV Pr Re Im lg cdf slogdet asec acsc acot".split())  # noqa: SIM905
# Operators that have no value here, and that reach as far to the right as they can.
EXTREMA = frozenset(("max", "min", "sup", "inf", "lim", "argmax", "argmin", "arg", "plim", "limsup", "liminf"))
INTEGRALS = commands("int iint iiint oint")

# Macros that many authors use without defining them, such as the physics package's. An author's own win.
COMMON_MACROS = {
    **{"\\" + letter: rf"\mathbb{{{letter}}}" for letter in "RENZC"},
    **dict.fromkeys(commands("T transpose trans tran tp"), r"^{\top}"),
    **{rf"\{name}": rf"\mathbb{{{name[-1]}}}" for name in ("RR", "EE", "PP", "bbR", "bbE", "bbP")},
    **dict.fromkeys(commands("cN calN Normal"), r"\mathcal{N}"),
    **dict.fromkeys(commands("defeq eqdef"), r"\coloneqq"),
    r"\Prob": r"\Pr",
    **dict.fromkeys(commands("indep independent Perp bigCI"), r"\perp"),
    r"\iid": r"\overset{iid}{\sim}",
    r"\given": r"\mid",
    r"\dif": r"\mathrm{d}",
    r"\inv": "^{-1}",
    r"\eps": r"\epsilon",
    r"\half": r"\frac{1}{2}",
    r"\norm": r"\lVert #1\rVert",
    r"\abs": r"\lvert #1\rvert",
    **dict.fromkeys(commands("vb Vec vect vv Mat mat matr mtx mb mbf bs"), r"\mathbf{#1}"),
    r"\va": r"\vec{#1}",
    r"\vu": r"\hat{\mathbf{#1}}",
    r"\vdot": r"\cdot",
    r"\grad": r"\nabla",
    r"\dd": r"\mathrm{d}",
    r"\qty": "",
    r"\qq": r"\quad\text{#1}\quad",
    r"\pqty": "(#1)",
    r"\bqty": "[#1]",
    r"\ip": r"\langle #1,#2\rangle",
    r"\flatfrac": r"\frac{#1}{#2}",
}
IF_UNDECLARED = "if undeclared"  # among properties that any declaration of the name overrules
RANDOM_CAPITALS = frozenset("DEINUVWXYZ")  # those that may be random, beside one that has a distribution

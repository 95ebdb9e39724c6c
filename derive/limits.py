"""The limits on input and work. Each is a count, so none depends on a clock or a signal."""

FILE_BYTES = 20_000_000
NESTING = 60  # brackets and groups inside one another
MACRO_TOKENS = 200_000  # tokens that the macros of one formula may produce
EXPONENT = 1_000  # a whole-number exponent
DECLARED_SIZE = 65_536  # a size given as a number, as in `X: 100 x 3`
TERMS = 2_000  # terms of one line, as written or multiplied out
STEPS = 2_000  # lines of one derivation
INCLUDES = 5_000  # files that one document reads through \input and local packages
DERIVATIVE_ORDER = 8  # derivatives inside one another
ORACLE_WORK = 500_000  # evaluations of small nodes, or the like work on large ones, in testing one claim
ORACLE_SIZE = 100  # the largest number in a claim that the oracle tries sizes beyond
ORACLE_ENTRIES = 40_000  # entries of one matrix at a point
ORACLE_PRECISION = 16_384  # bits of a number at a point
SHAPE_TRIALS = 120  # shapes tried for undeclared symbols in one round of the search
SHAPE_ROUNDS = 4  # rounds of that search
EDITS = 4_000  # edits that are tried to repair one step
SMALL_CASE = 4  # a size in `--small-case`
SMALL_CASE_SYMBOLS = 600  # of its function, written out in components
VARIANTS = 500  # copies of a handout in one build
UNDECLARED = 400  # symbols of one formula whose shapes must be inferred
PROOF_WORK = 120_000  # symbols of the lines that the search for one proof may rewrite
EXAMPLE_SIZE = 12  # rows or columns in a worked example
TYPESET_COMMANDS = 2_000  # commands in one formula of a page that cannot be broken

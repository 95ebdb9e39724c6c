"""The layers of the parser, each on the one before: cursor, names, scripts, brackets and operators."""

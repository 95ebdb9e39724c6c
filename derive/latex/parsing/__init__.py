"""The layers of the parser: tokens without layout, a cursor over them, names, and operators."""

"""Shaped SymPy nodes: the one expression type from reader to printer."""

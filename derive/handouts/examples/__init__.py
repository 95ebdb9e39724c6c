"""Worked examples and their plots."""

"""Deriving what a handout's `derive` blocks ask for."""

"""Derivations as exercises."""

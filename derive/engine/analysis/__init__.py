"""Integrals, series and limits."""

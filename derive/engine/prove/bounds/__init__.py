"""Proofs of inequalities, and proofs by cases."""

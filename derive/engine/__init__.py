"""Recorded steps, and the strategies that make them."""

"""Inequalities. Each rule says what a part of a line is at most or at least, and what that needs."""

"""Markdown, LaTeX and notebooks as prose and maths with positions."""

"""Finds the notation of probability among products and calls, before any shape or index is decided."""

from derive.latex.recognition.implied import implied_properties as implied_properties
from derive.latex.recognition.rewriting import recognised as recognised

"""Evaluates expressions at random points that obey the declarations and premises. It knows no rule."""

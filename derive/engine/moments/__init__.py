"""Moments, probabilities and information under named distributions. `working` puts the moves in order."""

"""What a lesson adds to a derivation: a small case before it, and stacked samples after it."""

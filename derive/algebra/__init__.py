"""What can be read off an expression without rewriting it: terms, likeness, signs and length."""

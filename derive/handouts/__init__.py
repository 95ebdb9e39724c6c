"""Pages: a lone derivation, or a teacher's handout with its exercises, examples and variants."""

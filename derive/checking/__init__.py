"""Claims, context and verdicts."""

"""The verbs that start from a statistical model: `mle`, `fisher` and `posterior`."""

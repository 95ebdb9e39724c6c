"""Random variables with whole laws: tables for the unnamed, and densities for the named."""

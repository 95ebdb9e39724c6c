"""The identities as data, a file for each topic, and the known mistakes."""

"""Derivatives: by named identities, and by differentials."""

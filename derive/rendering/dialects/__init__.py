"""What each format's templates need from Python: `escape`, and their `FILTERS`."""

"""The public functions and objects, which join the other parts."""

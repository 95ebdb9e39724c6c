"""Reading a handout's text."""

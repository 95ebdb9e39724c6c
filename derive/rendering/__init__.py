"""The output formats. Layout and wording live in `templates/`."""

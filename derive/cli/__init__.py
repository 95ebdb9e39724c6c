"""The command line: arguments and messages only. Each command imports what it needs when it runs."""

from derive.cli.program import main

__all__ = ["main"]

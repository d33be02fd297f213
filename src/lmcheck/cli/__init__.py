"""The ``lmcheck`` command. Nothing heavy is imported until a subcommand runs, so help comes at once."""

from lmcheck.cli.commands import main

__all__ = ["main"]

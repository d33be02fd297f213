"""What reaches the user: results, notes, errors and the exit status."""

import gc
import io
import os
import sys
import warnings
from typing import Any

import click

from lmcheck.core.text import printable
from lmcheck.errors import LmcheckError, LmcheckWarning

AGREES, DISAGREES, BAD_INPUT, INTERNAL_ERROR = range(4)
_INTERRUPTED, _PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE
_OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def show(text: object, *, colour: str | None = None, err: bool = False) -> None:
    """Print a block of text. Control characters from a file are shown, not obeyed."""
    plain = printable(text, block=True)
    if colour and not os.environ.get("NO_COLOR"):
        plain = click.style(plain, fg=colour, bold=True)  # click drops it unless this is a terminal
    click.echo(plain, nl=not plain.endswith("\n"), err=err)


class Program(click.Group):
    """Turns every way of failing into a short message, and a status that is never a disagreement's."""

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Run as a whole process, most of which is imports: they make many objects and no garbage."""
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            return self.main(*args, **keywords)
        finally:
            gc.freeze()  # or Python searches them all as it exits

    def main(self, *args: Any, **keywords: Any) -> Any:
        """On Windows, click would take the * and $ of a formula for a wildcard and a variable."""
        return super().main(*args, windows_expand_args=False, **keywords)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        told: set[str] = set()

        def tell(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
            if issubclass(category, LmcheckWarning) and str(message) not in told:
                told.add(str(message))
                show(f"Note: {message}", err=True)

        with warnings.catch_warnings():
            warnings.simplefilter("always", LmcheckWarning)
            warnings.showwarning = tell
            try:
                return super().invoke(ctx)
            except (click.ClickException, click.exceptions.Exit):
                raise
            except (Exception, KeyboardInterrupt) as error:
                if os.environ.get("LMCHECK_DEBUG"):
                    raise
                ctx.exit(_explain_failure(error))


def _explain_failure(error: BaseException) -> int:
    if isinstance(error, KeyboardInterrupt):
        return _INTERRUPTED
    if isinstance(error, BrokenPipeError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains as it exits
        return _PIPE_CLOSED
    if isinstance(error, LmcheckError | OSError):
        show(f"Error: {error}", err=True)
        return BAD_INPUT
    if isinstance(error, MemoryError):
        show("Error: out of memory. `lmcheck verify` takes a Parquet folder of any size.", err=True)
        return BAD_INPUT
    show(
        f"Error: lmcheck itself failed ({type(error).__name__}: {error}). Please report this, with what it "
        "prints when LMCHECK_DEBUG=1 is set.",
        err=True,
    )
    return INTERNAL_ERROR

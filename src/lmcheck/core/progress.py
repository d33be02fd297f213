"""A bar on standard error, for work that takes a while."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(steps: int, label: str, shown: bool | None) -> Iterator[Callable[[], None]]:
    """Gives the call that advances it. By default it shows on a terminal."""
    if shown is False or (shown is None and not sys.stderr.isatty()):
        yield lambda: None
        return
    import click

    with click.progressbar(length=steps, label=label, file=sys.stderr, show_pos=True) as bar:
        yield lambda: bar.update(1)

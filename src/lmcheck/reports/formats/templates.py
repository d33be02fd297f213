"""The frames of the HTML and LaTeX documents, which lie beside this file."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import jinja2


@cache
def template(name: str) -> "jinja2.Template":
    """HTML's escapes what it is given. LaTeX's uses delimiters that LaTeX does not."""
    import jinja2  # a table on its own does without it

    loader = jinja2.PackageLoader(__package__, ".")
    environment = jinja2.Environment(
        loader=loader,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        autoescape=True,
    )
    if name.endswith(".tex"):
        environment = environment.overlay("<%", "%>", "<<", ">>", "<#", "#>", autoescape=False)
    return environment.get_template(name)

"""GitHub's Markdown, with maths between dollar signs."""

import re

from lmcheck.explanations.document import Step, Table
from lmcheck.explanations.markdown import escaped, inline, table
from lmcheck.explanations.prose import Prose
from lmcheck.reports.document import (
    Aside,
    Block,
    Callout,
    Document,
    Equation,
    Facts,
    Gallery,
    Listing,
    Section,
)
from lmcheck.reports.formats import Rendered, figure_files, figure_path, with_plain_numbers


def render(document: Document, stem: str) -> Rendered:
    blocks = [f"# {inline(document.title)}", inline(document.subtitle)]
    for depth, block in document.walk():
        if isinstance(block, Step | Table):
            blocks.append(inline(block.lead))
        blocks.append(_block(block, depth, stem))
    return Rendered(("\n\n".join(filter(None, blocks)) + "\n").encode(), figure_files(document, stem))


def _block(block: Block, depth: int, stem: str) -> str:
    match block:
        case Prose():
            return inline(with_plain_numbers(block))
        case Aside() | Equation():
            return inline(with_plain_numbers(block.text))
        case Callout():
            return f"> **{inline(block.label).strip()}.** {inline(with_plain_numbers(block.text))}"
        case Step():
            return f"$$\n{block.aligned}\n$$"
        case Table():
            return table(block)
        case Listing():
            text = "\n".join(block.lines)
            fence = "`" + max(["``", *re.findall("`+", text)], key=len)  # longer than any inside
            return f"{fence}{block.language}\n{text}\n{fence}"
        case Facts():
            return "\n".join(f"- **{inline(key).strip()}:** {inline(value)}" for key, value in block.pairs)
        case Gallery():
            return "\n".join(f"![{escaped(p.description)}]({figure_path(p, stem)})" for p in block.pictures)
        case Section():
            return f"{'#' * (depth + 2)} {inline(block.title)}"

"""Find every linear model in a document, and list what looks like one but cannot be checked."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from lmcheck.claims.claim import Unread
from lmcheck.claims.claimed import Claimed
from lmcheck.core.design import MAX_COLUMNS
from lmcheck.core.findings import note
from lmcheck.documents.blocks import Block
from lmcheck.errors import PrintoutError
from lmcheck.sources.text.layout.journals import Journal
from lmcheck.sources.text.layout.pages import with_tables_joined
from lmcheck.sources.text.layout.scanning import Stray, read_layout
from lmcheck.sources.text.layout.tabulations import Tabulation
from lmcheck.sources.text.meanings import refusals
from lmcheck.sources.text.meanings.assembling import assemble
from lmcheck.sources.text.meanings.claiming import claimed_by
from lmcheck.sources.text.meanings.columns import outputs_of
from lmcheck.sources.text.meanings.grouping import Bundle, bundles_of, terms_in, text_of
from lmcheck.sources.text.meanings.outputs import MAX_NAME
from lmcheck.sources.text.meanings.tables import Kind


def find_models(blocks: Iterable[Block]) -> list[Claimed]:
    """One for each model or table, in order. Raises PrintoutError where there is nothing at all to check."""
    bundles = bundles_of(with_tables_joined(read_layout(blocks)))
    terms = terms_in(bundles)
    found = [claimed for bundle in bundles for claimed in _read(bundle, terms)]
    if len(found) == 1 and (fatal := refusals.fatal(found[0])):
        raise PrintoutError(fatal)
    if not found:
        raise PrintoutError(
            "The text holds no regression output that lmcheck can find. Give the printed text itself, "
            "or a file as a Path: a str is text, not a file's name."
        )
    return list(_with_earlier_models(found))


def _read(bundle: Bundle, terms: Collection[str]) -> Iterator[Claimed]:
    text, last = "\n".join(map(text_of, bundle.items)), bundle.items[-1]
    if isinstance(last, Stray | Tabulation) and Kind.UNKNOWN in bundle.kinds:
        yield from _listed(refusals.of_table(last, bundle, text, terms), bundle.line)
        return
    journal = isinstance(last, Journal) and outputs_of(last, bundle, text)
    for output in journal or assemble(bundle, text):
        if len(output.terms) > MAX_COLUMNS or max(map(len, output.terms), default=0) > MAX_NAME:
            raise PrintoutError(
                f"The table on line {output.line:,} is past the limits of {MAX_COLUMNS:,} coefficients and "
                f"{MAX_NAME:,} characters in a name."
            )
        output.unread += refusals.damage(output, bundle)
        if refusal := refusals.of_model(output, bundle):
            yield from _listed(refusal, output.line, output.title)
        elif output.terms or bundle.kinds or refusals.is_of_a_model(output):
            yield claimed_by(output)


def _listed(unread: Unread | None, line: int, title: str = "") -> list[Claimed]:
    return [Claimed(title or "the document", (), (), unread=[unread], line=line)] if unread else []


def _with_earlier_models(found: Iterable[Claimed]) -> Iterator[Claimed]:
    """A table with no response, such as ``confint``'s, is first tried as the last model with its terms."""
    earlier: dict[tuple[str, ...], Claimed] = {}
    for claimed in found:
        told, terms = claimed.specification, tuple(claimed.terms)
        if told.formula or told.response:
            earlier[terms] = claimed
        elif terms and (model := earlier.get(terms)) and told.absorbed == model.specification.absorbed:
            taken = [note(f"It names no response, and is taken to be of the model on line {model.line:,}.")]
            readings = [claimed, *claimed.otherwise]
            first, *rest = (
                replace(each, specification=model.specification, findings=taken) for each in readings
            )
            claimed = replace(first, otherwise=[*rest, *readings])
        yield claimed

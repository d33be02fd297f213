"""What each column of a journal's table says of its model."""

import re
from collections.abc import Iterator, Sequence

from lmcheck.claims.term_names import in_common_form, is_intercept
from lmcheck.documents.blocks import Cell
from lmcheck.documents.layout.headings import LABELS, key, role_of
from lmcheck.documents.layout.lines import with_plain_signs
from lmcheck.documents.outputs.other_models import LEAST_SQUARES, OTHER_METHOD
from lmcheck.documents.outputs.output import Output, Printed, stars_of
from lmcheck.documents.programs.journals.layout import Journal, JournalRow
from lmcheck.documents.programs.journals.notes import Notes
from lmcheck.documents.programs.journals.rows import Entry

_NO_RESPONSE = re.compile(
    r"\(?\d+\)?|Model ?\d+|dependent variables?:?|b(?:/\w+)?|est\d+|[IVX]+|feols\(.*|Panel [A-Z]\b.*", re.I
)
_ERRORS_ROW = re.compile(
    r"(?:se|vcov)type|st(?:d|andard)errors?|se|vcov|covest|(?:se)?cluster(?:ed|s|ing)?(?:by|se|level)?"
)
_EFFECTS = re.compile(
    r"^(?:FE|Num\. groups):? |(?:[ -](?:FEs?|F\.E\.|fixed.effects?|effects|dummies))?[:?]?$", re.I
)
_GROUPS = re.compile(
    r"(?:Number|No\.|#) of (?!obs|clusters)(?P<factor>\w+)$", re.I
)  # as outreg2 shows xtreg's
_CLUSTERS = re.compile(r"Clusters \((?P<way>.+)\)")
_OF_THE_CALL = {"weights": "WEIGHTS", "offset": "OFFSET", "subset": "SUBSET"}
_CONTROLS = re.compile(r"(?:other|additional)?(?:controls|covariates|controlvariables)")
_NO_COEFFICIENT = re.compile(
    r"\b(?:F|Wald|LM|LR)[- ]?(?:test|stat)|\bp[- ]?val|^test(?::| of| for)|\bH_?0\b|\bchi.?(?:2|sq)"
    r"|identifying restrictions|\b(?:Sargan|Hansen|Hausman)[- ](?:J\b|test|stat)"
    r"|^(?:dep\w*\.? ?var\w*\.?|outcome|control(?: group)?|sample) mean\b|^mean (?:of )?(?:dep|outcome|y\b)",
    re.I,
)
_PANEL = re.compile(r"(?i:Panel) (?:[A-Z\d]|[IV]+)\b|\(?[A-H][.:)] ")
_PAIR = re.compile(r"\('([^']+)', '([^']+)'\)")  # pyfixest's section and row, or response and column
_PRESENT = re.compile(r"yes|y|x|✓|✔|included", re.I)
_THOUSANDS = r"(?:,\d{3})*"
_IN_BRACKET = r"(?:< ?)?[-+]?(?:\d{1,3}(?:[,' ]\d{3})+(?=\.\d)|\d*)\.?\d+(?:[eE][-+]?\d+)?"


def panels_of(journal: Journal) -> list[Sequence[JournalRow]]:
    """Its rows, cut at each panel's title, and where coefficients start again after a model's measures."""
    panels: list[list[JournalRow]] = [[]]
    has_estimates = has_measures = False
    for row in journal.rows:
        is_title = not row.entries and _PANEL.match(row.line.text.strip())
        if (is_title and has_estimates) or (has_measures and _is_estimate(row)):
            panels.append([])
            has_estimates = has_measures = False
        panels[-1].append(row)
        has_measures |= has_estimates and bool(row.entries) and role_of(row.label) in ("n", "r_squared")
        has_estimates |= _is_estimate(row) or bool(row.entries and not role_of(row.label))
    # Rows such as "Year FE: Yes" hold for all panels, if only the last has any.
    *earlier, last = panels
    if not any(row.words for panel in earlier for row in panel if row.label):
        shared = [row for row in last if row.label and any(map(_PRESENT.fullmatch, row.words.values()))]
        earlier = [[*panel, *shared] for panel in earlier]
    return [*earlier, last]


def _is_estimate(row: JournalRow) -> bool:
    is_measure = role_of(row.label.partition("(df")[0]) in (*LABELS, "foreign") or _NO_COEFFICIENT.search(
        row.label
    )
    return not is_measure and any(entry.brackets for entry in row.entries.values())


def output_of(journal: Journal, rows: Sequence[JournalRow], column: int, notes: Notes, line: int) -> Output:
    words = [*(row.line for row in (*journal.headers, *rows) if not row.entries), *journal.notes]
    output = Output(line, "\n".join(each.text for each in words), damaged=list(journal.damaged))
    has_brackets = any(entry.brackets for row in rows for entry in row.entries.values())
    _add_headers(output, journal, column)
    for row in map(_without_section, rows):
        if entry := row.entries.get(column):
            _add_entry(output, row, entry, notes, has_brackets=has_brackets)
        elif (word := row.words.get(column)) and word.strip("-_= "):
            _add_word(output, row.label, word)
    says_what_is_included = any(_PRESENT.fullmatch(word) for row in rows for word in row.words.values())
    if not (says_what_is_included or output.said["ABSORBED"]):
        shown = tuple(key(term.removeprefix("factor(")) for term in output.terms)
        output.said["ABSORBED"] += [
            name for name in notes.effects() if not any(t.startswith(key(name)) for t in shown)
        ]
        output.elided |= notes.omits_rows()
    if output.terms[-1:] == ["cons"] and not any(
        map(is_intercept, output.terms)
    ):  # a PDF loses the underscore
        output.terms[-1] = "_cons"
    return output


def _without_section(row: JournalRow) -> JournalRow:
    return row._replace(label=pair[2]) if (pair := _PAIR.fullmatch(row.label)) else row


def _add_headers(output: Output, journal: Journal, column: int) -> None:
    responses: list[str] = []
    for row in journal.headers:
        word = row.words.get(column, "").strip()
        word = _PAIR.sub(r"\1", re.sub(r"^Dependent variable: +|^\(\d+\) +| +\(\d+\)$| [IVX]+$", "", word))
        if re.fullmatch(r"-?[\d.,]*\d", word) and (role_of(row.label) in LABELS or "." in word):
            # A measure that its own rows give too is here that of a table above.
            is_own = role_of(row.label) in LABELS - {role_of(each.label) for each in journal.rows}
            role = role_of(row.label) if is_own else None
            output.numbers.append(Printed(role, Cell(word, row.line.number), row.label))
        elif _ERRORS_ROW.fullmatch(key(row.label)):
            _add_word(output, row.label, word)
        elif split := re.fullmatch(r"Sample \((\w+)\):?", row.label):
            output.said["SPLIT"].append(f"{split[1]} = {word}")
        elif OTHER_METHOD.search(word) or LEAST_SQUARES.fullmatch(word):
            output.said["METHOD"].append(word)
        elif word and not _NO_RESPONSE.fullmatch(word):
            responses.insert(0 if row.label.lower().startswith("dep") else len(responses), word)
    output.said["HEADING"] += responses
    output.said["RESPONSE"] += responses[:1]


def _add_word(output: Output, label: str, word: str) -> None:
    if _ERRORS_ROW.fullmatch(key(label)):
        is_clusters = "cluster" in key(label) and not word.startswith("by:")
        if not _PRESENT.fullmatch(word):
            output.said["ERRORS"].append(f"by: {word}" if is_clusters else word)
    elif role_of(label) == "t_df" and word == "∞":
        output.said["NORMAL"].append(word)
    elif _PRESENT.fullmatch(word) and key(label) == "weights":
        output.text += "\nWeighted"
    elif _PRESENT.fullmatch(word) and (key(label) in _OF_THE_CALL or _CONTROLS.fullmatch(key(label))):
        output.elided = True
    elif _PRESENT.fullmatch(word):
        output.said["ABSORBED"] += re.split(r" (?:and|&) ", _EFFECTS.sub("", label))
    elif key(label) in ("effects", "fixedeffects") and word.lower() not in ("no", "none", "-"):
        output.said["ABSORBED"].append(word)
    elif key(label) in ("family", "model", "estimator", "method", "estimation"):
        output.said["METHOD"].append(word)
    elif key(label) in _OF_THE_CALL and word.lower() not in ("no", "none", "-"):
        output.said[_OF_THE_CALL[key(label)]].append(word)
    elif re.search(r"\d[.,]\d", word):
        output.numbers.append(Printed(None, Cell(word, output.line), label))


def _add_entry(output: Output, row: JournalRow, entry: Entry, notes: Notes, *, has_brackets: bool) -> None:
    assert entry.number is not None
    name = row.label.partition("(df")[0]
    role = role_of(name)
    brackets = [bracket for bracket in entry.brackets if "df" not in bracket]
    if row.label.startswith("Num. groups"):
        output.said["ABSORBED"].append(_EFFECTS.sub("", row.label))
        output.numbers.append(Printed("n_levels", entry.number, label=output.said["ABSORBED"][-1]))
    elif clusters := _CLUSTERS.fullmatch(row.label):
        output.numbers.append(Printed("n_clusters", entry.number, label=clusters["way"]))
    elif (role in LABELS or role == "foreign") and not (brackets and len(key(name)) < 6):
        output.numbers += _of_model(row, entry, role or "", name)
    elif groups := _GROUPS.match(row.label):
        output.said["GROUPS"].append(groups["factor"])
        output.numbers.append(Printed(None, entry.number, row.label))
    elif _NO_COEFFICIENT.search(row.label):
        output.numbers += [Printed(None, cell, row.label) for cell in (entry.number, *entry.brackets)]
    elif has_brackets and not brackets and (not entry.stars or output.has(*LABELS)):
        output.numbers.append(Printed(None, entry.number, row.label))
    else:
        _add_coefficient(output, row, entry, notes)


def _of_model(row: JournalRow, entry: Entry, role: str, name: str) -> Iterator[Printed]:
    """A measure of fit, with any df or p in brackets after it or after its label."""
    assert entry.number is not None
    yield Printed(role, entry.number, name)
    shared = [
        row.line.part(*found.span())
        for found in re.finditer(r"\(df[^)]*\)", row.line.text[: len(row.label) + 20])
        if "(df" in row.label
    ]
    if role == "f_statistic" and (entry.stars or shared or entry.brackets):
        yield Printed("f_stars", stars_of(entry.stars, entry.number))
    for bracket in (*shared[:1], *entry.brackets):
        has_thousands = ";" in bracket or role != "f_statistic"  # else a comma parts F's two df
        count = rf"\d+{_THOUSANDS if has_thousands else ''}(?:\.0+)?"
        cells = _numbers_in(bracket, count if "df" in bracket else _IN_BRACKET)
        roles: Sequence[str | None] = [None] * len(cells)
        is_either_df = role == "f_statistic" and len(cells) == 1
        if "df" in bracket and len(cells) <= 2 and not is_either_df:
            roles = ("df_model", "df_residual")[-len(cells) :]
        elif role == "f_statistic" and bracket.startswith("(p") and len(cells) == 1:
            roles = ["f_p_value"]
        yield from (Printed(each, cell, name) for each, cell in zip(roles, cells, strict=False))


def _add_coefficient(output: Output, row: JournalRow, entry: Entry, notes: Notes) -> None:
    assert entry.number is not None
    label, place = row.label, len(output.terms)
    degree = re.fullmatch(r"(.+?)(\d+)", label)
    if degree and f"{degree[1]}.C" in output.terms:  # stargazer drops the sign of dose^4
        label = f"{degree[1]}^{degree[2]}"
    output.terms.append(in_common_form(label))
    output.numbers.append(
        Printed("standardised_estimate" if notes.standardised else "estimate", entry.number, row=place)
    )
    others = [bracket for bracket in entry.brackets if re.search(r"[1-9]", bracket)]
    if not entry.number.strip("0.") and ("(.)" in entry.brackets or (entry.number == "0" and not others)):
        output.omitted.add(place)
        output.numbers += [Printed(None, bracket, row.label) for bracket in others]
        return
    if _may_have_stars(row):
        output.numbers.append(Printed("stars", stars_of(entry.stars, entry.number), row=place))
    roles: set[str | None] = set()
    for bracket in entry.brackets:
        cells = _in_bracket(bracket)
        if len(cells) == 2:
            heading = notes.level() or bracket[0]
            output.numbers += [
                Printed("conf_low", cells[0], heading, place),
                Printed("conf_high", cells[1], heading, place),
            ]
        else:
            role = notes.role_in(bracket) if len(cells) == 1 else None
            role = None if role in roles else role  # a second kind of error
            roles.add(role)
            heading = bracket[0] if bracket[0] in "([{" else "the line below"
            output.numbers += [Printed(role, cell, heading, place) for cell in cells]


def _may_have_stars(row: JournalRow) -> bool:
    """Authors often give none to the constant, or to a mean that they show among the estimates."""
    is_level = is_intercept(in_common_form(row.label)) or re.search(r"\b(?:mean|average)\b", row.label, re.I)
    return not is_level or any(entry.stars for entry in row.entries.values())


def _in_bracket(bracket: Cell) -> list[Cell]:
    """One number, or two limits. A comma may part those, or thousands, or decimals."""
    text = with_plain_signs(bracket)
    if one := re.fullmatch(r"\W{0,3}?(-?\d{1,3}(?:[,' ]\d{3})+(?:\.\d+)?|-?\d+,\d+)\W{0,4}", text):
        return [bracket.part(*one.span(1))]
    if "." in text:
        return _numbers_in(bracket, rf"(?<!\d){_IN_BRACKET}|(?<=\d-)\d*\.?\d+")
    return _numbers_in(bracket, r"(?:< ?)?[-+]?\d*,?\d+(?:[eE][-+]?\d+)?")


def _numbers_in(bracket: Cell, pattern: str) -> list[Cell]:
    return [bracket.part(*found.span()) for found in re.finditer(pattern, with_plain_signs(bracket))]

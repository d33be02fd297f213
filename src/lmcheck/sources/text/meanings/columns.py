"""What each column of a journal's table says of its model."""

import re
from collections.abc import Iterator, Mapping

from lmcheck.documents.blocks import Cell
from lmcheck.sources.text.headings import LABELS, key, role_of
from lmcheck.sources.text.layout.journals import Entry, Journal, JournalRow
from lmcheck.sources.text.meanings.commands import Instruction
from lmcheck.sources.text.meanings.dialects import LEAST_SQUARES, OTHER_METHOD, dialect_of
from lmcheck.sources.text.meanings.grouping import Bundle
from lmcheck.sources.text.meanings.names import respelled
from lmcheck.sources.text.meanings.outputs import BRACKETED, Output, Printed, stars_of

_NO_RESPONSE = re.compile(r"\(?\d+\)?|Model ?\d+|dependent variables?:?|b(?:/\w+)?|est\d+|[IVX]+", re.I)
_ERRORS_ROW = re.compile(
    r"(?:se|vcov)type|st(?:d|andard)errors?|se|vcov|covest|cluster(?:ed|s|ing)?(?:by|se)?"
)
_EFFECTS = re.compile(
    r"^(?:FE|Num\. groups):? |(?:[ -](?:FEs?|F\.E\.|fixed.effects?|effects|dummies))?[:?]?$", re.I
)
# What a note says of rows that are left out.
_NOTED_EFFECTS = re.compile(r"((?:\w+(?:,? and |, )){0,5}\w+)[ -](?:FEs?|fixed.effects?|dummies)\b", re.I)
_NOTED_CONTROLS = re.compile(r"\bcontrol(?:s|ling| for| variables)\b|covariates", re.I)
_DENIED = re.compile(r"\b(?:no|without|exclud\w+) [^.;,]*", re.I)
_SOME_COLUMNS = re.compile(r"\b(?:columns?|models?|specifications?) \(?\d", re.I)
_NOT_SHOWN = re.compile(
    r"not (?:shown|reported|displayed)|unreported|suppressed|omitted (?:for|from|to)", re.I
)
_PAIR = re.compile(r"\('([^']+)', '([^']+)'\)")  # pyfixest's section and row, or response and column
_PRESENT = re.compile(r"yes|y|x|✓|✔|included", re.I)
_NAMES = {
    "std_error": r"(?:standard|std\.?) err|\bs\.?e\.?s?\b",
    "t_value": r"\b[tz][- ]?(?:stat|val|ratio)",
    "p_value": r"\bp[- ]?val",
}


def outputs_of(journal: Journal, bundle: Bundle, text: str) -> Iterator[Output]:
    dialect = dialect_of(text)._replace(r_names=False)
    notes = " ".join(note.text for note in journal.notes)
    entries = [entry for row in journal.rows for entry in row.entries.values()]
    bracketed = any(each.brackets for each in entries)
    starred = any(each.stars and "df" not in "".join(each.brackets) for each in entries)
    for column in range(journal.width):
        title = f"column {column + 1} of the table" if journal.width > 1 else "the table"
        output = Output(bundle.line, dialect, text, title=title, unsure=bundle.unsure)
        output.damaged += journal.damaged
        output.said["METHOD"] += re.findall(r"Exponentiated coefficients|Marginal effects|Odds ratios", notes)
        _add_headers(output, journal, column, bundle.fits)
        for row in map(_without_section, journal.rows):
            if entry := row.entries.get(column):
                _add_entry(output, row, entry, notes, bracketed=bracketed)
            elif word := row.words.get(column):
                _add_word(output, row.label, word)
        _add_omissions(output, notes, has_rows=any(map(_says_what_is_included, journal.rows)))
        if not starred:  # some programs print their legend even so
            output.numbers = [each for each in output.numbers if each.role != "stars"]
        if output.terms:
            yield output


def _says_what_is_included(row: JournalRow) -> bool:
    return any(map(_PRESENT.fullmatch, row.words.values()))


def _add_omissions(output: Output, notes: str, *, has_rows: bool) -> None:
    """A note tells which rows are left out, unless rows such as ``Year FE: Yes`` do so for each column."""
    if has_rows or output.said["ABSORBED"] or output.instruction:
        return
    notes = _DENIED.sub("", notes[:2000])
    effects = [name for found in _NOTED_EFFECTS.findall(notes) for name in re.split(r",? and |, ", found)]
    shown = tuple(key(term.removeprefix("factor(")) for term in output.terms)
    output.said["ABSORBED"] += [name for name in effects if not any(t.startswith(key(name)) for t in shown)]
    output.elided = bool(
        _NOTED_CONTROLS.search(notes) or (_SOME_COLUMNS if effects else _NOT_SHOWN).search(notes)
    )


def _without_section(row: JournalRow) -> JournalRow:
    return row._replace(label=pair[2]) if (pair := _PAIR.fullmatch(row.label)) else row


def _add_headers(output: Output, journal: Journal, column: int, fits: Mapping[str, Instruction]) -> None:
    responses = []
    for row in journal.headers:
        word = re.sub(
            r"^Dependent variable: +|^\(\d+\) +| +\(\d+\)$| [IVX]+$", "", row.words.get(column, "").strip()
        )
        word = _PAIR.sub(r"\1", word)
        if word in fits:
            output.instruction = fits[word]
        elif re.fullmatch(r"-?[\d.,]*\d", word) and (role_of(row.label) in LABELS or "." in word):
            output.numbers.append(
                Printed("n" if role_of(row.label) == "n" else None, Cell(word, row.line.number), row.label)
            )
        elif _ERRORS_ROW.fullmatch(key(row.label)):
            _add_word(output, row.label, word)
        elif split := re.fullmatch(r"Sample \((\w+)\):?", row.label):
            output.said["SPLIT"].append(f"{split[1]} = {word}")
        elif OTHER_METHOD.search(word) or LEAST_SQUARES.fullmatch(word):
            output.said["METHOD"].append(word)
        elif word and not _NO_RESPONSE.fullmatch(word):
            responses.append(word)
        if row.label.lower().startswith("dep") and word:
            responses.insert(0, word)
    output.said["RESPONSE"] += responses[:1]


def _add_word(output: Output, label: str, word: str) -> None:
    if _ERRORS_ROW.fullmatch(key(label)):
        output.said["ERRORS"].append(f"by: {word}" if key(label).startswith("cluster") else word)
    elif _PRESENT.fullmatch(word):
        output.said["ABSORBED"] += re.split(r" (?:and|&) ", _EFFECTS.sub("", label))
    elif key(label) == "effects":
        output.said["ABSORBED"].append(word)
    elif key(label) in ("family", "model", "estimator", "method"):
        output.said["METHOD"].append(word)
    elif re.search(r"\d[.,]\d", word):
        output.numbers.append(Printed(None, Cell(word, output.line), label))


def _add_entry(output: Output, row: JournalRow, entry: Entry, notes: str, *, bracketed: bool) -> None:
    assert entry.number is not None
    name, _, shared = row.label.partition("(df")
    role = role_of(name)
    brackets = [bracket for bracket in entry.brackets if "df" not in bracket]
    if row.label.startswith("Num. groups"):
        output.said["ABSORBED"].append(_EFFECTS.sub("", row.label))
        output.numbers.append(Printed("n_levels", entry.number, label=output.said["ABSORBED"][-1]))
    elif (role in LABELS or role == "foreign") and not (brackets and len(key(name)) < 6):
        output.numbers.append(Printed(role, entry.number, name))
        if role == "f_statistic" and (entry.stars or shared or entry.brackets):
            output.numbers.append(Printed("f_stars", stars_of(entry.stars, entry.number)))
        where = (
            [row.line.part(start := row.line.text.index("(df"), start + 3 + len(shared))] if shared else []
        )
        for bracket in (*where, *entry.brackets):
            counts = _numbers_in(bracket, r"\d+" if "df" in bracket else r"[\d.]+")
            roles = ("df_model", "df_residual")[-len(counts) :] if "df" in bracket else ()
            roles = ("f_p_value",) if role == "f_statistic" and bracket.startswith("(p") else roles
            output.numbers += [
                Printed(roles[k] if k < len(roles) else None, c, name) for k, c in enumerate(counts)
            ]
    elif bracketed and not brackets and output.has(*LABELS):
        output.numbers.append(Printed(None, entry.number, row.label))
    else:
        _add_coefficient(output, row.label, entry, notes)


def _add_coefficient(output: Output, label: str, entry: Entry, notes: str) -> None:
    assert entry.number is not None
    place = len(output.terms)
    degree = re.fullmatch(r"(.+?)(\d+)", label)
    if degree and f"{degree[1]}.C" in output.terms:  # stargazer drops the sign of dose^4
        label = f"{degree[1]}^{degree[2]}"
    output.terms.append(respelled(label, output.dialect))
    role = "standardised_estimate" if re.search(r"Standardi[sz]ed (?:beta )?coef", notes) else "estimate"
    output.numbers.append(Printed(role, entry.number, row=place))
    if (
        not entry.number.strip("0.")
        and not re.search(r"[1-9]", "".join(entry.brackets))
        and (entry.number == "0" or "(.)" in entry.brackets)
    ):
        output.omitted.add(place)
        return
    output.numbers.append(Printed("stars", stars_of(entry.stars, entry.number), row=place))
    for bracket in entry.brackets:
        cells = _numbers_in(bracket, r"(?:< ?)?[-+–]?\d*\.?\d+(?:[eE][-+]?\d+)?") if "." in bracket else []
        cells = cells or _numbers_in(bracket, r"(?:< ?)?[-+–]?\d*,?\d+(?:[eE][-+]?\d+)?")
        if len(cells) == 2 and re.fullmatch(r"\(\d{1,3},\d{3}\.\d+\)", bracket):  # thousands
            cells = [bracket.part(1, len(bracket) - 1)]
        roles = (
            ["conf_low", "conf_high"] if len(cells) == 2 else [_role_in(bracket, notes)] * (len(cells) == 1)
        )
        level = re.search(r"\d\d(?:\.\d)? ?%(?= (?:conf|CI))", notes, re.I)
        heading = level[0] if level and len(cells) == 2 else bracket[0]
        output.numbers += [
            Printed(roles[k] if roles else None, c, heading, place) for k, c in enumerate(cells)
        ]


def _numbers_in(bracket: Cell, pattern: str) -> list[Cell]:
    return [
        bracket.part(*found.span()) for found in re.finditer(pattern, bracket.replace("\N{MINUS SIGN}", "-"))
    ]


def _role_in(bracket: Cell, notes: str) -> str:
    """What the notes say that such brackets hold."""
    if named := re.match(r"\(?([tzp])", bracket):
        return "p_value" if named[1] == "p" else "t_value"
    clauses = re.split(r"(?<=parentheses)|(?<=parenthesis)|(?<=brackets)", notes.lower()[:2000])[:-1]
    own = [each for each in clauses if each.endswith("brackets") == (bracket[0] == "[")] or clauses[:1]
    for clause in own:
        places = {role: found.start() for role, name in _NAMES.items() if (found := re.search(name, clause))}
        if places:
            role = min(places, key=lambda role: places[role])
            return "absolute_t" if role == "t_value" and "absolute" in clause else role
    return BRACKETED

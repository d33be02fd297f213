"""Statistics in sentences, in APA's form and as people write them. A threshold claims nothing."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from lmcheck.claims.claim import Stated
from lmcheck.claims.claimed import Sentence
from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.numbers import Written, half
from lmcheck.documents.transcript import Transcript

_NUMBER = (
    r"[-+]?(?:\d{1,12}(?:\.\d{1,20})?|\.\d{1,20})(?:[eE][-+]?\d{1,3})?(?!\w|[.,]\d| ?[-*/×^·] ?\d| ?x ?10)"
)
_DF = r"\d{1,9}(?:\.\d{1,4})?"
_IS = (
    r"(?: (?:value|statistic|score|estimate))? ?(?:[=:]|(?:is|was|of|equals|is equal to)\b)"
    r" ?(?:(?:about|approximately|around|roughly|only|just|now) )?"
)
_R_SQUARED = r"(?:R ?(?:\^ ?)?[2²]|R[- ]?squared?|coefficient of determination)"
_VARIANCE = r" ?(?:%|per ?cent) of (?:the |all )?(?:total )?(?:variance|variation|variability)"
_NOT_OF_A_MODEL = r"(?<!correlation )(?<!Gini )(?<!path )(?<!the standardized )(?<!the standardised )"
# <role> is a number. A space may be absent, or be several.
_FORMS = (
    r"(?:Δ|\b(?:change in|partial|pseudo|incremental|marginal|conditional|test|out-of-sample)[- "
    rf"]) ?{_R_SQUARED}",
    rf"\badj(?:usted|\.)?[- ]?{_R_SQUARED}{_IS}<adj_r_squared>",
    rf"\b{_R_SQUARED} ?\(?adj(?:usted|\.)?\)?{_IS}<adj_r_squared>",
    rf"\b{_R_SQUARED}{_IS}<r_squared>",
    r"\b(?:explain\w*|account\w* for) (?:(?:about|approximately|around|roughly|only) "
    rf")?<explained>{_VARIANCE}",
    rf"(?<!than )(?<!over )(?<!least )(?<![\w.])<explained>{_VARIANCE}(?=[^.;]{{0,80}} (?:explained"
    r"|accounted))",
    rf"(?-i:\bF) ?[(\[] ?(?P<df_model>{_DF}) ?, ?(?P<df_residual>{_DF}) ?[)\]] ?= ?<f_statistic>",
    rf"(?-i:\bt) ?[(\[] ?(?P<df_residual>{_DF}) ?[)\]] ?= ?<t_value>",
    rf"(?-i:\br) ?\( ?(?P<df_residual>{_DF}) ?\) ?= ?<correlation>",
    rf"(?:χ ?\^? ?[2²]|\bchi-?squared?) ?\( ?(?P<df_model>{_DF}) ?(?:, ?N ?= ?[\d,]+ ?)?\) ?= ?<chi_squared>",
    rf"\bF[- ]statistic{_IS}<f_statistic>",
    rf"(?-i:\bt)(?:[- ](?:value|stat(?:istic)?){_IS}| ?= ?)<t_value>",
    r"(?<![\w^])b ?= ?<estimate>",
    r"(?:β|\bbeta|\bslope) ?= ?<slope>",
    rf"{_NOT_OF_A_MODEL}\b(?:coefficient|slope)(?: estimate)? (?:of|on|for) (?:the )?(?!variation"
    r"|correlation)"
    rf"(?P<TERM>[^\W\d][\w.():]{{0,40}}(?: [\w.()]{{1,30}}){{0,3}}?){_IS}<slope>",
    rf"{_NOT_OF_A_MODEL}\b(?:coefficient|slope|(?P<TERM>intercept)){_IS}<slope>",
    rf"(?:(?-i:\bSE)|\bs\.e\.|\bstandard error){_IS}<std_error>",
    r"\bp(?:[- ]?value)?(?: is| was| of)? ?(?:= ?)?(?P<p_value>(?:[<>≤] ?)?" + _NUMBER + r")(?! ?%)",
    r"(?P<LEVEL>\d\d) ?% (?:CI|confidence interval) ?[:=]? ?\[ ?<conf_low> ?[,;] <conf_high> ?\]",
)
_PATTERNS = [
    re.compile(
        re.sub(r"(?<!\?P)<([a-z_]+)>", lambda role: f"(?P<{role[1]}>{_NUMBER})", form)
        .replace(" ?", r"\s*")
        .replace("[- ]", "[-\\s]"),
        re.I,
    )
    for form in _FORMS
]
_CUE = re.compile(r"[=<²]|R\W{0,3}(?:2|squ)|varia|coefficient|slope|intercept|statistic|value", re.I)
_MARKUP = re.compile(r"[*$\\{}`]|(?<![^\W_])_|_(?![^\W_])")
_END = re.compile(r"(?<=[\w)\]%][.!?])\s+(?=[A-Z])")
_ONE_SIDED = re.compile(r"one[- ](?:tail|side)|directional (?:test|hypoth)", re.I)
_ADJUSTED = re.compile(
    r"tukey|bonferroni|holm|sidak|šidák|dunnett|scheff|\bFDR\b|false discovery|greenhouse|huynh|permutation"
    r"|bootstrap|randomi[sz]ation inference|multiple (?:comparisons|test)|(?:adjusted|corrected) p",
    re.I,
)
_SUPPOSED = re.compile(
    r"\b(?:if|suppose|would|for example|for instance|e\.g|null|H ?0|true|assum\w+)\b", re.I
)
_TESTS = {"t_value", "f_statistic", "correlation", "chi_squared"}
_OF_A_TERM = {"estimate", "slope", "t_value"}
_DEPENDENT = {"std_error", "p_value", "conf_low", "conf_high"}  # claim something only after another number
_CRITICAL = (1.64, 1.645, 1.65, 1.96, 2.58, 2.576)
_MOST_GAP = 30  # characters before one of those
_MOST_LINES = 60  # of a paragraph


def read_sentences(transcript: Transcript, stretches: Sequence[range]) -> Iterator[tuple[Sentence, range]]:
    """Each result in the prose among these lines, with the lines of its paragraph."""
    paragraphs = [each for stretch in stretches for each in _paragraphs(transcript, stretch)]
    lines = [transcript.lines[each.start : each.stop] for each in paragraphs]
    prose = " ".join(line.text for each in lines for line in each)
    # A paper may say once, among its methods, how all its tests were made.
    one_sided, adjusted = bool(_ONE_SIDED.search(prose)), bool(_ADJUSTED.search(prose))
    for paragraph, own in zip(paragraphs, lines, strict=True):
        if _CUE.search(" ".join(line.text for line in own)):
            joined = Line([line.part(0, len(line.text)) for line in own])
            for sentence in _results(joined):
                yield sentence._replace(one_sided=one_sided, adjusted=adjusted), paragraph


def _paragraphs(transcript: Transcript, stretch: range) -> Iterator[range]:
    """What a command printed is no prose."""
    for is_prose, run in groupby(stretch, lambda at: _may_be_prose(transcript, at)):
        places = list(run)
        for start in range(places[0], places[-1] + 1, _MOST_LINES) if is_prose else ():
            yield range(start, min(start + _MOST_LINES, places[-1] + 1))


def _may_be_prose(transcript: Transcript, at: int) -> bool:
    line = transcript.lines[at]
    if line.blank or line.passage is None or line.passage.kind in ("code", "listing"):
        return False
    if line.passage.kind == "prose":
        return True
    is_table = line.text.strip().count("   ") > 1
    return not (is_table or line.margin.startswith(("##", "#>")) or transcript.statement_before(at))


def _results(paragraph: Line) -> Iterator[Sentence]:
    text = _MARKUP.sub(" ", paragraph.text)
    edges = [0, *(gap.end() for gap in _END.finditer(text)), len(text)]
    for start, end in pairwise(edges):
        for group in _grouped(_statistics(text, start, end), text):
            is_tested = any(_TESTS.intersection(found.groupdict()) for found in group)
            if is_tested or not _SUPPOSED.search(text, start, group[0].start()):
                yield from _sentence(paragraph, group)


def _statistics(text: str, start: int, end: int) -> list[re.Match[str]]:
    """In their order. Where two forms overlap, the first has it."""
    found: list[re.Match[str]] = []
    for pattern in _PATTERNS:
        for match in pattern.finditer(text, start, end):
            if all(match.end() <= each.start() or each.end() <= match.start() for each in found[-200:]):
                found.append(match)
    return sorted((each for each in found if each.groupdict()), key=lambda each: each.start())


def _grouped(statistics: Sequence[re.Match[str]], text: str) -> Iterator[list[re.Match[str]]]:
    """Those that are of one result: a coefficient with its test, or a model's fit with its own."""
    group: list[re.Match[str]] = []
    for found in statistics:
        roles, before = set(found.groupdict()), {role for each in group for role in each.groupdict()}
        gap = text[group[-1].end() : found.start()] if group else ""
        is_near = bool(group) and len(gap) <= _MOST_GAP and not re.search(r"\d", gap)
        if roles & _DEPENDENT:
            needed = _OF_A_TERM | _TESTS if "p_value" in roles else {"estimate", "slope"}
            if is_near and before & needed and not roles & before:
                group.append(found)
            continue
        is_same_kind = bool(roles & _OF_A_TERM) == bool(before & _OF_A_TERM)
        is_second = roles & before or (roles & _TESTS and before & (_TESTS | {"p_value"}))
        if group and (is_second or not is_same_kind or not is_near or roles & {"estimate", "slope"}):
            yield group
            group = []
        group.append(found)
    if group:
        yield group


def _sentence(paragraph: Line, group: Sequence[re.Match[str]]) -> Iterator[Sentence]:
    numbers: dict[str, tuple[float, Stated]] = {}
    words = {role: text for found in group for role, text in found.groupdict().items() if role.isupper()}
    for found in group:
        for role in (role for role, text in found.groupdict().items() if text and role.islower()):
            is_share = role == "explained" or paragraph.text.startswith(("%", " %"), found.end(role))
            if number := _read(paragraph, found, role, 100 if is_share and "squared" in role else 1):
                numbers[role] = number
    if numbers.keys() - _DEPENDENT - {"df_model", "df_residual"}:
        quoted = _MARKUP.sub("", paragraph.text[group[0].start() : group[-1].end()])
        quoted += ")" * (quoted.count("(") - quoted.count(")"))
        line = paragraph.part(group[0].start(), group[0].start() + 1).line
        level = int(words.get("LEVEL") or 95) / 100
        yield Sentence(" ".join(quoted.split()), line, numbers, words.get("TERM") or "", level)


def _read(paragraph: Line, found: re.Match[str], role: str, whole: int) -> tuple[float, Stated] | None:
    """None for a number that only illustrates, as in "an R² of 1" or "t = 1.96"."""
    written = Written.read("".join(found[role].replace("≤", "<").split()))
    if written is None:
        return None
    is_count, whole = role.startswith("df"), 100 if role == "explained" else whole
    is_bare = written.place >= 0 and whole == 1 and not (is_count or "df_residual" in found.groupdict())
    is_critical = (
        role == "t_value" and "df_residual" not in found.groupdict() and abs(written.value) in _CRITICAL
    )
    if (
        is_bare
        or is_critical
        or (is_count and not written.value)
        or ("r_squared" in role and abs(written.value) > whole)
    ):
        return None
    _, low, high = written.within(0.0 if is_count and written.place >= 0 else half(written.place))
    return written.value / whole, Stated(paragraph.part(*found.span(role)), low / whole, high / whole)

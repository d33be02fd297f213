"""The labelled numbers above and below Stata's table of coefficients."""

import re
from collections.abc import Sequence

from lmcheck.documents.layout.lines import Line
from lmcheck.documents.outputs.output import Output, Printed
from lmcheck.documents.programs.stata.table import NUMERAL

# A role in angle brackets stands for its number, and one in capitals for a name.
_PHRASES = (
    r"F test (?:that all u_i ?= ?0|of absorbed indicators): *F\( *<df_effects>, *<df_residual> *\)"
    r" *= *<effects_f>(?: +Prob > F *= *<effects_p>)?",
    r"^ *(?P<ABSORBED>\S+) *\|? +F\( *<df_effects>, *<df_residual> *\) *= *<effects_f> +<effects_p>"
    r" +\(<n_groups> categories\)",
    r"^ *(?P<ABSORBED>\S+) *\|? +absorbed +\(<n_groups> categories\)",
    r"^ *Model *\|? +<model_ss> +<df_model> +<model_ms>",
    r"^ *Residual *\|? +<residual_ss> +<df_residual> +<residual_ms>",
    r"^ *Total *\|? +<total_ss> +<df_total> +<total_ms>",
    r"Number of obs *= *<n>",
    r"\bF\( *<df_tested>, *<df_inference> *\) *(?:= *|(?=>))(?P<f_statistic>(?:> +)?[^\s()]*[^\s(),])",
    r"Prob > F *= *<f_p_value>",
    r"Adj R-squared *= *<adj_r_squared>",
    r"Within R-sq\. *= *<within_r_squared>",
    r"[Ww]ithin *= *<within_r_squared>",
    r"[Bb]etween *= *<between_r_squared>",
    r"[Oo]verall *= *<overall_r_squared>",
    r"(?:Pseudo R2|R-squared) *= *<r_squared>",
    r"Root MSE *= *<sigma>",
    r"(?:Number of groups|No\. of categories) *= *<n_groups>",
    r"\bmin *= *<least_group_size>",
    r"\bavg *= *<mean_group_size>",
    r"\bmax *= *<greatest_group_size>",
    r"corr\(u_i, Xb\) *= *<effects_correlation>",
    r"^ *sigma_u *\|? +<effects_sd>",
    r"^ *sigma_e *\|? +<sigma>",
    r"^ *rho *\|? +<effects_share> +\(fraction of variance due to u_i\)",
    r"(?:Group variable(?: \(i\))?|Absorbed variable): +(?P<ABSORBED>\S+)",
    r"adjusted for <n_clusters> clusters in (?P<CLUSTERS>[^()]+)\)",
    r"adjusted for clustering on (?P<CLUSTERS>[^()]+)\)",
    r"Number of clusters \((?P<CLUSTERED>[^()]+)\) *= *(?P<size_of_way>[\d,]+)",
    r"[Mm]aximum lag *[:=] *(?P<LAGS>\d{1,6})",
    r"\(sum of wgt is +(?P<WEIGHTED>[^()]+)\)",
    r"Absorbing \d+ HDFE groups?|\bHC[23]\b",
)
_FACT = [re.compile(re.sub(r"(?<!\?P)<(\w+)>", r"(?P<\1>[^\\s()]*[^\\s(),])", phrase)) for phrase in _PHRASES]
_OTHER_FACT = re.compile(rf"(?P<label>[A-Za-z][^=|]{{0,40}}?) *= *(?P<number>{NUMERAL})(?!\S)")
_JOINED = re.compile(rf" *(Residual|Total) *\|? +([\d.e+]+) +({NUMERAL})(?= +[A-Z]| *$)")
_LOOSE_NUMBER = re.compile(r"(?<![\w.])\d*\.\d+")
_ABSORBED_ROW = re.compile(r" *(\S+) *\| +([\d,]+)(?: +([\d,]+) +([\d,]+))? *([*?]?) *(?:\| *(\S*))?$")


def add_facts(line: Line, output: Output) -> bool:
    """Whether the line has any that are known. Other labelled numbers are added with no role."""
    text, is_known = _without_joined_df(line, output), False
    for pattern in _FACT if re.search(r"[\d=:]", text) else ():
        if not (found := pattern.search(text)):
            continue
        for role, value in found.groupdict().items():
            if role.isupper():
                output.said[role].append(value)
            elif value is not None:
                label = found.groupdict().get("CLUSTERED")
                output.numbers.append(Printed(role, line.part(*found.span(role)), label=label))
        text, is_known = f"{text[: found.start()]}{' ' * len(found[0])}{text[found.end() :]}", True
    for other in _OTHER_FACT.finditer(text):
        output.numbers.append(
            Printed(None, line.part(*other.span("number")), other["label"].split("  ")[-1].strip())
        )
    if _LOOSE_NUMBER.search(_OTHER_FACT.sub("", text)):
        output.damaged.append(line)
    return is_known


def _without_joined_df(line: Line, output: Output) -> str:
    """The line, less a row in which older versions ran a sum of squares into df of six digits or more."""
    text = line.text[:400]
    if not (found := _JOINED.match(text)):
        return text
    name = found[1].lower()
    counts = {each.role: int(each.cell) for each in output.numbers if re.fullmatch(r"[0-9]{1,15}", each.cell)}
    total = counts.get("n", 0) - 1
    size = len(str(total if name == "total" else total - counts.get("df_model", 0)))
    if not 6 <= size < len(found[2]):
        return text
    cut = found.end(2) - size
    spans = {
        f"{name}_ss": (found.start(2), cut),
        f"df_{name}": (cut, found.end(2)),
        f"{name}_ms": found.span(3),
    }
    output.numbers += [Printed(role, line.part(*span)) for role, span in spans.items()]
    return " " * found.end() + text[found.end() :]


def has_facts(line: Line) -> bool:
    return add_facts(line, Output(0))


def add_absorbed(lines: Sequence[Line], output: Output) -> None:
    """The table of absorbed factors that ``reghdfe`` prints, or the shorter one of ``areg``."""
    has_columns_of_today = any("Categories  - Redundant" in " ".join(line.text.split(" ")) for line in lines)
    is_older = any("Num. Coefs." in line.text for line in lines) and not has_columns_of_today
    roles = ("n_effects", "n_levels", "n_redundant") if is_older else ("n_levels", "n_redundant", "n_effects")
    for line in lines:
        if found := _ABSORBED_ROW.match(line.text, 0, 400):
            output.said["ABSORBED"].append(name := re.sub(r"\bi\.", "", found[1]))
            output.said["NESTED"] += [name] if found[5] == "*" else []
            for place, role in enumerate(roles, 2):
                if found[place]:
                    output.numbers.append(Printed(role, line.part(*found.span(place)), label=name))
            if found[6]:
                output.numbers.append(Printed(None, line.part(*found.span(6)), "Corr. w/xb"))
        elif re.search(r"\| +\S*\d", line.text):
            output.damaged.append(line)

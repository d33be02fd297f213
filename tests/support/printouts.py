"""R's recorded printouts, and the ways in which people paste and damage them."""

import html
import re
import textwrap

from support.reference import recorded

CASES = {case["id"]: case for case in recorded("models")}


def printout(name):
    return CASES[name]["r"]["summary"]["text"]


def _each_line(margin, end="\n"):
    return lambda text: end.join(margin + line for line in text.split("\n"))


PASTES = {
    "as printed": lambda text: text,
    "in a session": lambda text: f"> fit <- lm(y ~ x,\n+ data = d)\n> summary(fit)\n{text}> plot(fit)\n> ",
    "knitr": _each_line("## ", "\r\n"),
    "reprex": _each_line("#> "),
    "commented": _each_line("#"),
    "quoted knitr": _each_line("> ## "),
    "indented and fenced": lambda text: f"```\n{_each_line('    ')(text).rstrip()}```",
    "one line": lambda text: " ".join(text.split()),
    "knitr on one line": lambda text: " ".join(_each_line("## ")(text).split()),
    "spaces collapsed": lambda text: re.sub(r"[ \t]+", " ", text).replace("\n\n", "\n"),
    "wrapped anew": lambda text: textwrap.fill(" ".join(text.split()), 50, break_on_hyphens=False),
    "straight quotes": lambda text: text.replace("‘", "'").replace("’", "'"),
    "typeset": lambda text: re.sub(r"-(?=\d)", "−", text).replace("---", "—").replace(" ", "\xa0"),
    "page source": html.escape,
    "wrong encoding": lambda text: re.sub("[‘’]", lambda m: m[0].encode().decode("cp1252"), text),
    "byte-order mark": lambda text: "\ufeff" + text.lstrip(),
}


def numerals(text):
    """The spans of the numbers that claim something: not those of the Call, the names or the legend."""
    start = text.index("Residuals:")
    for line in re.finditer(r"[^\n]+", text[start:]):
        if line[0].startswith("Signif.") or text[: start + line.start()].endswith("Residuals:\n"):
            continue
        for number in re.finditer(r"(?<![^\s<(])-?\d+(\.\d+)?(e[-+]\d+)?(?=\s|,\t|$)", line[0]):
            yield start + line.start() + number.start(), start + line.start() + number.end()


def with_each_digit_changed(text, steps=(1, 9)):
    for start, end in numerals(text):
        for place in range(start, end):
            for step in steps if text[place].isdigit() else ():
                changed = text[:place] + str((int(text[place]) + step) % 10) + text[place + 1 :]
                yield f"{text[start:end]} to {changed[start:end]}", changed

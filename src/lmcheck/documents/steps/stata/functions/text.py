"""The functions of text."""

import fnmatch
import math
import re

import numpy as np

from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.patterns import compiled_for
from lmcheck.design.functions.text import mapped
from lmcheck.design.settings import scalar, string
from lmcheck.design.values import Factor, Value, Vector, numbers, read_numbers, text_of
from lmcheck.documents.steps.replay.functions.registry import function
from lmcheck.documents.steps.stata.commands import number_text
from lmcheck.documents.steps.stata.functions.values import MAX_TEXT, by_row, is_missing, texts

by_row("trim", "s", "s")(lambda text: text.strip(" "))
by_row("ltrim", "s", "s")(lambda text: text.lstrip(" "))
by_row("rtrim", "s", "s")(lambda text: text.rstrip(" "))
by_row("itrim", "s", "s")(lambda text: re.sub(r"(?<=\S) +(?=\S)", " ", text))
by_row("proper", "s", "s")(str.title)
by_row("length", "s", "n")(len)
by_row("wordcount", "s", "n")(lambda text: len(text.split()))
by_row("strpos", "ss", "n")(lambda text, part: text.find(part) + 1)
by_row("strrpos", "ss", "n")(lambda text, part: text.rfind(part) + 1)
by_row("strmatch", "ss", "n")(lambda text, pattern: fnmatch.fnmatchcase(text, pattern.replace("[", "[[]")))


@by_row("substr", "snn", "s")
def substring(text: str, start: float, length: float) -> str:
    """A negative start counts from the end, and a missing length means all."""
    place = start - 1 if start > 0 else len(text) + start
    if not place >= 0:
        return ""
    return text[int(place) :][: None if math.isnan(length) else max(int(length), 0)]


@by_row("subinstr", "sssn", "s")
def substituted(text: str, old: str, new: str, count: float) -> str:
    if text.count(old) * len(new) > MAX_TEXT:
        raise EvaluationError(f"it makes text of more than {MAX_TEXT:,} characters.")
    return text.replace(old, new, -1 if math.isnan(count) else int(count)) if old else text


@by_row("word", "sn", "s")
def word(text: str, place: float) -> str:
    words = text.split()
    return words[int(place) - (place > 0)] if 1 <= abs(place) <= len(words) else ""


@by_row("field", "ssn", "s")
def field(text: str, separator: str, place: float) -> str:
    """One of the variables that ``split`` makes."""
    return "".join(text.strip(" ").split(separator or None)[int(place) - 1 : int(place)])


@by_row("string", "ns", "s")
def formatted(number: float, form: str = "") -> str:
    fixed = re.fullmatch(r"%(0?)(\d{1,2})\.(\d{1,2})f", form)
    if math.isnan(number):
        return "."
    if fixed:
        return f"{number:{'0' + fixed[2] if fixed[1] else ''}.{fixed[3]}f}"
    general = re.fullmatch(r"%(\d{1,2})\.0g", form or "%9.0g")
    if not general or len(number_text(abs(number)).replace(".", "")) > int(general[1]) - 2:
        raise EvaluationError("lmcheck does not know how Stata's format writes these numbers.")
    return number_text(number)


@function("stata.captured")
def captured(x: Value, pattern: Value, group: Value) -> Factor:
    """What ``regexs()`` gives after ``regexm()``."""
    compiled, place = compiled_for(texts(x), pattern, None, None, None), int(scalar(group, "group"))
    return mapped(x, lambda text: (found[place] or "") if (found := compiled.search(text)) else "")


@function("stata.destring", "summary")
def destring(x: Value, ignored: Value, force: Value) -> Value:
    """Unless it is forced, text stays as it is if any of it is no number."""
    if not isinstance(x, Factor):
        return x
    removed = dict.fromkeys(map(ord, string(ignored, "ignore")))
    bare = mapped(x, lambda text: re.sub(r"^\.[a-z]?$", "", text.translate(removed).strip()))
    values = Vector(bare.spread(read_numbers(bare.levels)))
    return values if scalar(force, "force") or (values.missing() == is_missing(bare)).all() else x


@function("stata.match")
def coded(x: Factor, *pairs: Value) -> Vector:
    """Each text's number, from pairs of a text and its number."""
    codes = {text: code for code, text in _labels(pairs)}
    return Vector(np.array([codes.get(text, np.nan) for text in texts(x)])[x.codes])


@function("stata.label")
def labelled(x: Value, *pairs: Value) -> Factor:
    """Each number's text, from the same pairs."""
    labels = dict(_labels(pairs))
    distinct, codes = np.unique(numbers(x), return_inverse=True)
    return text_of([labels.get(value, "") for value in distinct.tolist()], codes)


def _labels(pairs: tuple[Value, ...]) -> list[tuple[float, str]]:
    return [
        (scalar(code, "code"), string(text, "text"))
        for text, code in zip(pairs[::2], pairs[1::2], strict=True)
    ]

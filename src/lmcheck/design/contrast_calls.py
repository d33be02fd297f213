"""``C(x, contrasts)``, in R's spelling and in patsy's."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from lmcheck.core.design import Floats
from lmcheck.design.contrasts import PATSY_SCHEMES, R_SCHEMES, Contrast, code, numbered
from lmcheck.design.faults import EvaluationError
from lmcheck.design.functions.factors import as_factor, factor
from lmcheck.design.limits import MAX_MATRIX_LEVELS
from lmcheck.design.matching import DOTS, match_arguments
from lmcheck.design.memory import Whole
from lmcheck.design.settings import fixed, scalar, strings, whole_number
from lmcheck.design.syntax import Call, Name, Node, Text
from lmcheck.design.values import Factor, Value, Vector, level_list

Evaluate = Callable[[Node], Value]


def with_contrast(node: Call, evaluate: Evaluate, whole: Whole) -> Factor:
    pairs = [("contrast" if a.name == "contr" else a.name, a.value) for a in node.arguments]
    given, extra = match_arguments(pairs, ["object", "contrast", "how.many", DOTS, "levels", "base"])
    if extra or (subject := given.get("object")) is None:
        raise EvaluationError("C() takes a variable and its contrasts, as in C(x, contr.sum).")
    value = evaluate(subject)
    if (levels := given.get("levels")) is None:
        result = as_factor(whole, value)
    else:  # patsy refuses a value that is not listed, where R's factor() makes it missing
        listed = factor(whole, value, evaluate(levels))
        if (listed.missing() & ~value.missing()).any():
            raise EvaluationError("`levels` leaves out a value that occurs. List them all, or use `subset`.")
        result = listed
    contrast = read_contrast(given.get("contrast"), result, evaluate)
    if (base := given.get("base")) is not None:
        if given.get("contrast") is not None and not (contrast and contrast.scheme == "treatment"):
            raise EvaluationError("`base` belongs to contr.treatment.")
        place = whole_number(evaluate(base), "base", 1, lowest=1, highest=len(result.levels))
        contrast = Contrast("treatment", result.levels[place - 1])
    count = None if (wanted := given.get("how.many")) is None else evaluate(wanted)
    if count is not None or (contrast is not None and contrast.matrix is not None):
        contrast = _of_width(
            contrast or Contrast("poly" if result.ordered else "treatment"), result.levels, count
        )
    return replace(result, contrast=contrast, per_row=value.per_row)


def with_stored_contrast(value: Value, stored: Mapping[str, Any] | None) -> Value:
    """A factor with the contrasts that it had in R, as long as it has the levels that it had there."""
    if stored is None or not isinstance(value, Factor) or list(value.levels) != stored["levels"]:
        return value
    if "scheme" in stored:
        return replace(value, contrast=Contrast(stored["scheme"]))
    matrix, suffixes = np.array(stored["matrix"], float), tuple(stored["suffixes"])
    return replace(value, contrast=Contrast("matrix", matrix=matrix, suffixes=suffixes))


def _of_width(contrast: Contrast, levels: tuple[str, ...], how_many: Value | None) -> Contrast:
    """As in R, too many columns are cut, and too few are made up with orthogonal ones."""
    if len(levels) > MAX_MATRIX_LEVELS:
        raise EvaluationError(f"a matrix of contrasts can have {MAX_MATRIX_LEVELS:,} levels.")
    width = whole_number(how_many, "how.many", len(levels) - 1, lowest=1, highest=len(levels) - 1)
    coding = code(contrast, levels, "the factor")
    matrix, names = coding.dense(), coding.suffixes
    if (given := matrix.shape[1]) < width:
        matrix = np.column_stack([matrix, _orthogonal_to(np.column_stack([np.ones(len(levels)), matrix]))])
        names = () if names == numbered(given) else (*names, *[""] * width)
    return Contrast("matrix", matrix=matrix[:, :width], suffixes=names[:width])


def _orthogonal_to(columns: Floats) -> Floats:
    """The rest of Householder's basis. A pivot of 0, which c(-3, -1, 1, 3) has, counts as positive."""
    basis = np.eye(len(columns))
    for place, column in enumerate(columns.T):
        normal = column @ basis[:, place:]
        if not (size := np.linalg.norm(normal)) > 1e-7 * np.linalg.norm(column):
            raise EvaluationError("the contrasts are constant, or depend on one another. Drop one.")
        normal[0] += size if normal[0] > -1e-12 * size else -size
        basis[:, place:] -= np.outer(basis[:, place:] @ normal, 2 * normal / (normal @ normal))
    return basis[:, columns.shape[1] :]


def read_contrast(node: Node | None, subject: Factor, evaluate: Evaluate) -> Contrast | None:
    if node is None:  # R goes back to the default, and patsy does not
        return subject.contrast if subject.contrast and subject.contrast.lasting else None
    match node:
        case Call(name) | Name(name) | Text(name):
            pass
        case _:
            name = ""
    arguments = [(a.name, a.value) for a in node.arguments] if isinstance(node, Call) else []
    if scheme := PATSY_SCHEMES.get(name.rpartition(".")[2]):
        allowed = {"treatment": ["reference"], "sum": ["omit"]}.get(scheme, [])
        given, _ = match_arguments(arguments, allowed)
        chosen = [
            _patsy_level(evaluate(level), subject.levels) for level in given.values() if level is not None
        ]
        return Contrast(scheme, chosen[0] if chosen else None, lasting=True)
    if (scheme := name.removeprefix("contr.")) in R_SCHEMES:
        return _r_matrix(scheme, arguments, evaluate) if isinstance(node, Call) else Contrast(scheme)
    if isinstance(node, Text) or (isinstance(node, Name) and name.startswith("contr.")):
        known = ", ".join(f"contr.{scheme}" for scheme in R_SCHEMES)
        raise EvaluationError(f"`{name}` is not among the contrasts, which are {known}.")
    matrix = evaluate(node)
    if isinstance(matrix, Vector) and matrix.values.ndim == 1:
        matrix = Vector(matrix.values[:, None])
    if not isinstance(matrix, Vector) or matrix.values.ndim != 2 or not np.isfinite(matrix.values).all():
        raise EvaluationError(
            "the contrasts must be a name such as contr.sum, or a matrix with a row per level."
        )
    return Contrast("matrix", matrix=matrix.values.copy(), suffixes=matrix.suffixes)


def _patsy_level(value: Value, levels: tuple[str, ...]) -> str:
    """A level itself, or else a position from 0."""
    labels = strings(value, "the reference")
    if len(labels) == 1 and labels[0] in levels:
        return labels[0]
    if isinstance(value, Vector) and -len(levels) <= (place := scalar(value, "the reference")) < len(levels):
        return levels[int(place)]
    raise EvaluationError(f"the reference must be one of the levels {level_list(levels)}.")


def _r_matrix(scheme: str, arguments: list[tuple[str | None, Node | None]], evaluate: Evaluate) -> Contrast:
    """Such as ``contr.treatment(3, base = 2)``, which knows only its own numbers or labels for the levels."""
    given, _ = match_arguments(arguments, ["n", "base"] if scheme == "treatment" else ["n"])
    if (size := given.get("n")) is None:
        raise EvaluationError(f"write contr.{scheme}, or give it the number of levels.")
    count = fixed(evaluate(size), "n")
    if len(count) == 1:
        levels = numbered(whole_number(count, "n", 2, lowest=2, highest=MAX_MATRIX_LEVELS))
    elif not 2 <= len(levels := tuple(strings(count, "n"))) <= MAX_MATRIX_LEVELS:
        raise EvaluationError(f"contrasts need from 2 to {MAX_MATRIX_LEVELS:,} levels.")
    base = None
    if (place := given.get("base")) is not None:
        base = levels[whole_number(evaluate(place), "base", 1, lowest=1, highest=len(levels)) - 1]
    coding = code(Contrast(scheme, base), levels, f"contr.{scheme}")
    return Contrast("matrix", matrix=coding.dense(), suffixes=coding.suffixes)

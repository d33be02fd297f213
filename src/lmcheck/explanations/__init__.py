"""Worked derivations and prose, from the recomputed statistics."""

from lmcheck.explanations.document import Agreement, Derivation, Step, Table
from lmcheck.explanations.explanation import Explanation
from lmcheck.explanations.fitted_equation import equation
from lmcheck.explanations.interpretation import Interpretation
from lmcheck.explanations.prose import Math, Prose, Span

__all__ = [
    "Agreement",
    "Derivation",
    "Explanation",
    "Interpretation",
    "Math",
    "Prose",
    "Span",
    "Step",
    "Table",
    "equation",
]

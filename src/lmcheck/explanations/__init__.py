"""Worked derivations and prose, from the recomputed statistics."""

from lmcheck.explanations.document import Agreement, Derivation, Step, Table
from lmcheck.explanations.prose import Math, Prose, Span

__all__ = ["Agreement", "Derivation", "Math", "Prose", "Span", "Step", "Table"]

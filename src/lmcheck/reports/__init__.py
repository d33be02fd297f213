"""Documents and plots. Importing this loads none of the optional packages that they need."""

# A report's sections, in the order in which they always appear.
SECTIONS = (
    "verdict",
    "comparison",
    "equation",
    "summary",
    "interpretation",
    "results",
    "term_tests",
    "means",
    "diagnostics",
    "findings",
    "reconciliation",
    "derivations",
    "plots",
    "provenance",
)

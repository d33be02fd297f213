"""The phrases and conventions of statsmodels and linearmodels."""

import re

from lmcheck.core.design import USUAL, Adjustment
from lmcheck.documents.layout.facts import REST
from lmcheck.documents.outputs.definitions import CRITERIA_OF_COEFFICIENTS, WALD_F
from lmcheck.documents.outputs.program import Program

STATSMODELS = Program(
    phrases=(("errors are", r"^\[\d\] Standard Errors are (?P<ERRORS>.*)"),),
    notes=re.compile(r"^\s*(?:Notes:|Warnings:|\[\d\] [A-Z]|\* The condition)"),
    wraps_notes=True,
    meanings=WALD_F | CRITERIA_OF_COEFFICIENTS,
    adjustments=(USUAL,),
)
_OF_PANELS = (
    *("f_statistic", "f_p_value", "within_r_squared", "between_r_squared", "overall_r_squared", "n_groups"),
    *("mean_group_size", "df_model", "df_inference"),
)
LINEARMODELS = Program(
    phrases=(
        ("estimator:", rf"^Cov\. Estimator:\s*(?P<ERRORS>{REST})"),
        (
            "distribution:",
            r"Distribution: +(?:(?P<NORMAL>chi2)|F)\((?P<test_df>\d+)(?:,(?P<test_residual_df>\d+))?\)",
        ),
        ("effects:", r"Included effects: +(?P<ABSORBED>\w.{0,400})$"),
    ),
    meanings=dict.fromkeys(_OF_PANELS),
    adjustments=(
        USUAL,
        Adjustment(0, numerator="n", clusters="none"),
        Adjustment(numerator="n", clusters="none"),
    ),
)

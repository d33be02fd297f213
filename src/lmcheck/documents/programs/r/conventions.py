"""The words, definitions and rounding of R and its packages."""

import re

from lmcheck.claims.claim import AMOUNT, COUNT
from lmcheck.core.design import USUAL, WITH_EFFECTS
from lmcheck.core.r_constants import STARS
from lmcheck.documents.outputs.definitions import CHOICES, WALD_F, Meaning, of_statistics
from lmcheck.documents.outputs.program import Program
from lmcheck.documents.programs.r.rounding import ColumnRounding, PanelRounding, SummaryRounding

R = Program(
    phrases=(
        # R translates the words about missing rows.
        (
            "freedom",
            r"Residual standard (?:error|deviation): *<sigma> on <df_residual> degrees of freedom"
            r"(?: \([^\d()]{0,40}<n_missing> [^\d()]{1,80}\))?",
        ),
        ("freedom", r"ALL <rank> residuals are 0: no residual degrees of freedom!"),
        ("deleted", r"^\(?<n_missing> observations? deleted due to missingness\)?"),
        ("deleted", r"\(<n_singletons> observations? deleted for being alone in a level\)"),
        ("deleted", r"\(<n_weightless> observations? deleted for a weight of 0\)"),
        (
            "defined",
            r"(?:Coefficients: )?\(<aliased> not defined because (?:of singularities|the design [a-z ]+)\)",
        ),
        ("residuals:", r"^(?:Weighted )?Residuals: (?P<RESIDUALS>.+)"),
        (
            "f-stat",
            r"(?:Wald )?F-statistic ?(?:\(proj\.? model\))?: *<f_statistic> on <df_model> and "
            r"<df_inference> DF",
        ),
        ("errors:", r"^Standard errors: (?P<ERRORS>.{1,200}?)(?:, t on <t_df> DF)?$"),
        ("computed by", r"^Standard errors computed by (?P<ERRORS>.{1,200})$"),  # car's S()
        ("effects:", r"Fixed effects: +(?P<ABSORBED>[\w`][^\t]{0,400})$"),
        (" ~ ", r"^(?:Model(?: \d{1,3})?: +)?(?P<FORMULA>[\w.`(][^~]{0,200} ~ [^~\t]{1,5000})$"),
    ),
    notes=re.compile(r"Signif\. codes|^\s*(?:No )?Coefficients:?$|^\s*(?:Weighted )?Residuals:$"),
    respell=str,
    meanings=WALD_F,
    rounding=ColumnRounding,
    legend=STARS,
    adjustments=(USUAL,),
    r_names=True,
)
SUMMARY = R._replace(
    closing=re.compile(r"^\s*(?:Wald )?F-statistic:"),
    rounding=SummaryRounding,
    adjustments=(USUAL, WITH_EFFECTS),
)
LM_ROBUST = R._replace(closing=re.compile(r"^\s*F-statistic"))

_WITHIN_R_SQUARED = Meaning("within_r_squared", name="r_squared")
_ADJUSTED_WITHIN = Meaning("adj_within_r_squared", CHOICES["adj_within_r_squared"][1], "adj_r_squared")
PLM = R._replace(
    phrases=(
        *R.phrases,
        ("panel:", r"^(?:Unb|B)alanced Panel: n = <n_panels>, T = [\d-]+, N = <n>"),
        ("sum of squares", r"^Total Sum of Squares: +<total_ss>"),
    ),
    closing=SUMMARY.closing,
    rounding=PanelRounding,
    meanings=WALD_F | {"n_panels": None},
)
# Its R² and its total are those of the data less their means.
PLM_WITHIN = PLM._replace(
    meanings=WALD_F
    | {
        "n_panels": Meaning(
            COUNT, lambda refit: refit.design.absorbed[0].size if refit.design.absorbed else None, "n_groups"
        ),
        "total_ss": Meaning("within_ss", name="total_ss"),
        "r_squared": _WITHIN_R_SQUARED,
        "adj_r_squared": _ADJUSTED_WITHIN,
    }
)
FELM = R._replace(
    phrases=(
        (
            "(full model)",
            r"^Multiple R-squared\(full model\): <r_squared> +Adjusted R-squared: <adj_r_squared>",
        ),
        (
            "(proj model)",
            r"^Multiple R-squared\(proj model\): <within_r_squared> +Adjusted R-squared: "
            r"<adj_within_r_squared>",
        ),
        (
            "(full model",
            r"^F-statistic\(full model(?:, \*iid\*)?\): ?<full_f> on <full_df> and <df_residual> "
            r"DF, p-value: <full_p>",
        ),
        *R.phrases,
    ),
    closing=re.compile(r"^\s*F-statistic\(proj"),
    meanings=WALD_F
    | {
        "full_f": Meaning(
            AMOUNT,
            of_statistics(lambda s: s.r_squared / (s.rank - 1) / ((1 - s.r_squared) / s.df_residual)),
            "full_f",
        ),
        "full_df": Meaning("df_model", of_statistics(lambda s: s.rank - 1), "full_df"),
        "full_p": None,
    },
    adjustments=(WITH_EFFECTS, USUAL),
)

"""One check in words: what its number is called, and what it should have been."""

from lmcheck.core.findings import Check
from lmcheck.core.text import is_not, number
from lmcheck.manual import CATALOGUE

# For checks that the catalogue lacks, or that a sentence calls otherwise.
_LABELS = {
    "aliased": "number of aliased coefficients",
    "n_missing": "number of rows deleted for missingness",
    "rows": "number of residuals",
    "t_df": "df of the t tests",
    "t_value": "t-value",
    "p_value": "p-value",
    "stars": "significance code",
    "residual_quartiles": "residual quartile",
    "residuals": "residual in place",
    "term_df": "df",
    "term_ss": "sum of squares",
    "term_ms": "mean square",
    "term_f": "F",
    "term_p": "p-value",
    "term_df_residual": "residual df",
    "term_residual_ss": "residual sum of squares",
    "term_aic": "AIC",
    "f_stars": "significance code of F",
    "df_or_rank": "df",
    "mse": "MSE",
    "rmse": "RMSE",
    "absolute_t": "size of t",
    "chi_squared": "χ²",
    "n_levels": "number of levels",
    "n_redundant": "number of redundant levels",
    "n_effects": "number of effects",
    "n_groups": "number of groups",
    "n_clusters": "number of clusters",
    "n_read": "number of rows read",
    "n_singletons": "number of rows alone in a level",
    "n_weightless": "number of rows of weight 0",
    "between_r_squared": "between R²",
    "overall_r_squared": "overall R²",
    "predicted_r_squared": "predicted R²",
    "effects_sd": "standard deviation of the effects",
    "effects_share": "effects' share of the variance",
    "effects_correlation": "correlation of the effects with Xb",
    "effects_f": "F of the effects",
    "effects_p": "p-value of the effects",
    "model_f_statistic": "F",
    "model_f_p_value": "p of F",
    "model_f_stars": "significance code of F",
    "row_df": "df",
    "parameter_df": "df",
    "classical_f": "classical F",
    "pooled_f": "F for poolability",
    "conf_low": "lower limit",
    "conf_high": "upper limit",
}


def label_of(statistic: str) -> str:
    """What a reader calls the number that a check is named after."""
    entry = CATALOGUE.get(statistic)
    return _LABELS.get(statistic) or (entry.label if entry else statistic.replace("_", " "))


def subject(statistic: str, term: str | None) -> str:
    """The opening of a sentence about one number."""
    label = "number of observations" if statistic == "n" else label_of(statistic)
    opening = label if label[0].isupper() else f"The {label}"
    if term is None:
        return opening
    if statistic in ("residuals", "residual_quartiles"):
        return f"{opening} {term}"
    return f"{opening} of `{term}`"


def corrected(check: Check) -> str:
    """The right value beside the claimed one, as a clause."""
    if check.statistic == "stars":
        return f"`{check.term}` is marked with {check.stated}, but its p is {number(check.recomputed)}"
    if check.stated is None:
        return f"{subject(check.statistic, check.term)} is {is_not(check.recomputed, check.claimed)}"
    written = sum(map(str.isdigit, check.stated.lower().partition("e")[0].lstrip("-0.")))
    digits = max(7, min(written + 1, (check.digits or 0) + 4))
    right = number(check.recomputed, min(digits, 17))
    return f"{subject(check.statistic, check.term)} is {right}, not {check.stated}"

"""Each program's conventions. One that is not listed is read by its headings alone."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from lmcheck.core.design import FIXEST, USUAL, WITH_EFFECTS, Adjustment
from lmcheck.core.r_constants import STARS

Legend = tuple[tuple[float, str], ...]  # each code, after the p below which it is earned


class Dialect(NamedTuple):
    name: str
    sign: str = ""  # a pattern that only its output holds
    opens: bool = False  # whether that sign comes before the numbers of each model
    meanings: Mapping[str, str | None] = {}  # where a role means more than its heading says; None if unknown
    robust: tuple[str, ...] = ("HC1", "HC0", "HC2", "HC3")  # what "robust" may mean
    adjustments: tuple[Adjustment, ...] = (USUAL, FIXEST)
    silent: bool = False  # whether it may have robust errors without saying so
    legend: Legend = ()  # where it prints stars without one
    rounding: Literal["once", "twice", "summary", "stargazer", "Excel", "SAS 6"] = "once"
    r_names: bool = False
    intercept: str = ""  # its name for the intercept, if that is no usual one

    @property
    def source(self) -> str:
        return "the table" if self.name in (UNLISTED.name, FRAME.name) else "the printout"


_WALD = {"f_statistic": "f_statistic", "f_p_value": "f_p_value"}  # with robust errors, F is robust too
_COEFFICIENTS_ONLY = {"aic": "aic_of_coefficients", "bic": "bic_of_coefficients"}
_FIXEST = {"rmse": "root_mean_square", **_COEFFICIENTS_ONLY}
_PER_ROW = {"aic": "aic_per_row", "bic": "bic_per_row", "hannan_quinn": "hannan_quinn_per_row"}
_NOT_ROBUST = {"f_statistic": "classical_f", "f_p_value": "classical_f_p_value"}
_OF_PANELS = (
    *("f_statistic", "f_p_value", "within_r_squared", "between_r_squared", "overall_r_squared", "n_groups"),
    *("least_group_size", "mean_group_size", "greatest_group_size"),
)

UNLISTED = Dialect("an unlisted program")
FRAME = Dialect("a DataFrame", legend=STARS)
R = Dialect("R", meanings=_WALD, adjustments=(USUAL,), legend=STARS, rounding="twice", r_names=True)
R_SUMMARY = R._replace(
    sign=r"^Call: (?:stats::)?(?:lm|aov|FUN|\.f)\(|Residual standard error:|^(?:Weighted )?Residuals:",
    adjustments=(USUAL, WITH_EFFECTS),
    rounding="summary",
)
STATA = Dialect(
    "Stata",
    r"Number of obs *=|Root MSE *=|Prob > F *=|\[\d\d(?:\.\d)?% [Cc]onf\. [Ii]nterval\]",
    meanings=_WALD | _COEFFICIENTS_ONLY,
    robust=("HC1",),
    adjustments=(USUAL,),
)
XTREG = STATA._replace(
    sign=r"^\s*Fixed-effects \(within\) regression", opens=True, adjustments=(Adjustment("unnested"),)
)
REGHDFE = STATA._replace(
    sign=r"^\s*HDFE Linear regression", opens=True, adjustments=(Adjustment("unnested", clusters="fewest"),)
)
FIXEST_SUMMARY = Dialect(
    "fixest",
    r"^\s*OLS estimation, Dep\. Var",
    opens=True,
    meanings=_FIXEST,
    robust=("HC1",),
    adjustments=(FIXEST, FIXEST._replace(parameters="all"), FIXEST._replace(clusters="each")),
    legend=STARS,
    rounding="twice",
)
JMP = Dialect("JMP", r"RSquare Adj|Observations \(or Sum Wgts\)|\bt Ratio\b", legend=((0.05, "*"),))

# The first whose sign is in a model's output is taken.
DIALECTS = (
    R._replace(sign=r"^Call: (?:estimatr::)?lm_robust\(|Standard error type:"),
    R._replace(sign=r"CI Upper +DF|conf\.high +df +outcome", silent=True),
    R._replace(sign=r"^\s*[tz] test of coefficients", opens=True, silent=True),
    R._replace(
        sign=r"^\s*(?:Analysis of (?:Variance|Deviance) Table|Anova Table \("
        r"|Single term deletions|Wald test$)",
        opens=True,
    ),
    R_SUMMARY,
    FIXEST_SUMMARY,
    FIXEST_SUMMARY._replace(name="pyfixest", sign=r"^\s*Estimation: +OLS", rounding="once"),
    FIXEST_SUMMARY._replace(
        sign=r"^\s*(?:S\.E\.|VCOV) type|^Fixed-[Ee]ffects:?\s*(?:-|$)|Signif\. Codes: \*\*\*:",
        opens=False,
        silent=True,
        meanings=_FIXEST | {"f_statistic": None},
    ),
    Dialect(
        "statsmodels",
        r"^\s*(?:[OW]LS Regression Results|Results: (?:Ordinary|Weighted) least squares)",
        opens=True,
        meanings=_WALD | _COEFFICIENTS_ONLY,
        adjustments=(USUAL,),
    ),
    Dialect(
        "linearmodels",
        r"^\s*(?:Panel|Pooled)?OLS Estimation Summary",
        opens=True,
        meanings=dict.fromkeys(_OF_PANELS),
        adjustments=(
            USUAL,
            Adjustment(0, numerator="n", clusters="none"),
            Adjustment(numerator="n", clusters="none"),
        ),
    ),
    XTREG,
    REGHDFE,
    STATA._replace(
        sign=r"^\s*(?:Linear regression(?:, absorbing|\s+Number)|Regression with (?:Newey|robust))",
        opens=True,
    ),
    STATA,
    Dialect("SAS", r"T for H0:", rounding="SAS 6", intercept="INTERCEP"),
    Dialect("SAS", r"^\s*The (?:REG|GLM) Procedure", opens=True),
    Dialect(
        "SPSS",
        r"Unstandardi[sz]ed(?:\s+Coefficients|\s\s|\s*$)|Std\. Error of the Estimate"
        r"|Tests of Between-Subjects|^\s*Model Summary \(",
    ),
    Dialect(
        "Excel",
        r"^\s*(?:SUMMARY OUTPUT|Regression Statistics)\s*$",
        opens=True,
        meanings={"std_error": "sigma"},
        rounding="Excel",
    ),
    Dialect("Excel", r"Error\s+t Stat\s", rounding="Excel"),
    Dialect(
        "gretl",
        r"^\s*Model \d+: .{1,40}, using ",
        opens=True,
        meanings=_WALD | _COEFFICIENTS_ONLY,
        legend=((0.01, "***"), (0.05, "**"), (0.1, "*")),
    ),
    Dialect(
        "EViews",
        r"Included observations|Akaike info criterion",
        meanings=_PER_ROW | _NOT_ROBUST,
        intercept="C",
    ),
    Dialect("Minitab", r"^\s*Regression Analysis: ", opens=True),
    Dialect("MATLAB", r"^\s*Linear regression model:", opens=True),
    JMP,
    Dialect("stargazer", r"Dependent variable:\s*$|\*p<0\.\d+; \*\*p<", rounding="stargazer"),
)
_SIGNS = [(re.compile(dialect.sign, re.M), dialect) for dialect in DIALECTS]
_LIKE_R = re.compile(r"Signif\. codes|Pr\(>F\)|Std\. Error\s+[tz] value\s+Pr\(")

# Output that is not of a least-squares fit, and what it is of.
_OTHER_MODELS = {
    r"Deviance Residuals|Dispersion parameter|Null deviance|Fisher Scoring|^Call: (?:\w+::)?glm\(": (
        "a glm (if its family is gaussian, refit it with lm)"
    ),
    r"Random effects:|[Mm]ixed[- ](?:model fit|effects|Linear Model|Procedure)|Random-effects"
    r"|Solution for Fixed Effects": "a mixed model",
    r"^\s*(?:Instrumental.variables? |TSLS estimation|IV\W+\w+\W+[Ee]stimation)": "instrumental variables",
    r"^\s*(?:Ordered |Multinomial |Conditional )?"
    r"(?:[Ll]ogistic|[Pp]robit|Poisson|Negative binomial|Tobit|Cox"
    r"|Median|Robust|Between) regression(?:\s\s|\s*$| Number)"
    r"|^\s*(?![OW]LS )\w[\w ]{0,30} (?:Regression|Model) Results\s*$"
    r"|^\s*Results: (?!Ordinary|Weighted)\w+\s*$"
    r"|^\s*The (?!REG|GLM |MEANS|FREQ|CORR|UNIVARIATE|CONTENTS)[A-Z]+ Procedure"
    r"|^\s*(?:GLM|ML) estimation,"
    r"|^\s*(?!PanelOLS|PooledOLS|OLS)\w+ Estimation Summary"
    r"|Generalized [Ll]inear (?:regression )?[Mm]odels?:?\s*$"
    r"|GeneralizedLinearModel|\(robust fit\)|^\s*Variables in the Equation|^\s*Nonlinear regression"
    r"|Generalized least squares|Number of iterations to convergence": "another kind of model",
    r"^\s*Linear Hypotheses:|P value adjustment|Adjusted p values": "comparisons made after a fit",
}
_OTHER_SIGNS = [(re.compile(sign, re.M), what) for sign, what in _OTHER_MODELS.items()]
LEAST_SQUARES = re.compile(
    r"(?:Panel|Pooled )?(?:OLS|WLS)|(?:Panel )?Least Squares|MODEL\d+|felm|linear|FE|Fixed-effects|PooledOLS",
    re.I,
)
OTHER_METHOD = re.compile(
    r"\b(?:logi(?:t|stic)|probit|poisson|tobit|binomial|neg\.? ?bin\.?|gamma|cox|gl[ms]|glsar|rlm|2sls"
    r"|tsls|iv|gmm|instrumental|mixed|quantile|quantreg"
    r"|ml|mle|irls|two-stage|random|normal|ordered|heckman|arma|exponentiated|marginal|odds)\b",
    re.I,
)


@lru_cache(maxsize=256)
def signed_by(text: str) -> Dialect | None:
    """The program that must have printed this."""
    return next((dialect for sign, dialect in _SIGNS if sign.search(text)), None)


def dialect_of(text: str) -> Dialect:
    return signed_by(text) or (R._replace(r_names=False, silent=False) if _LIKE_R.search(text) else UNLISTED)


def other_model(text: str) -> str | None:
    return next((what for sign, what in _OTHER_SIGNS if sign.search(text)), None)

"""Write reference/outputs.json: what other programs print. Run it from the project's root.

It needs R with the packages that printed.R loads, pspp, pyfixest and linearmodels.
"""

import contextlib
import io
import json
import subprocess
import tempfile
from importlib.metadata import version
from pathlib import Path

import imitations
import numpy as np  # noqa: F401 (a formula reads it)
import pandas as pd
import pyfixest as pf
import statsmodels.api as sm
import statsmodels.formula.api as smf
from linearmodels import PanelOLS, PooledOLS
from statsmodels.iolib.summary2 import summary_col

PANEL = pd.read_csv("reference/data/panel.csv")
CARS = pd.read_csv("reference/data/mtcars.csv")


def case(name, text, data="panel", response=None, whole=True):
    return {"id": name, "data": data, "response": response, "whole": whole, "text": str(text)}


def from_python():
    one, two = smf.ols("y ~ x1", PANEL).fit(), smf.ols("y ~ x1 + x2 + sector", PANEL).fit()
    crossed = smf.ols("mpg ~ wt * C(am) + C(cyl) + np.log(hp)", CARS).fit()
    clusters = {"cov_type": "cluster", "cov_kwds": {"groups": PANEL.firm}}
    yield case("statsmodels, summary2", two.summary2())
    yield case("statsmodels, 90%", crossed.summary(alpha=0.1), "mtcars")
    yield case("statsmodels, no intercept", smf.ols("y ~ 0 + x1 + x2", PANEL).fit().summary())
    yield case("statsmodels, all levels", smf.ols("y ~ 0 + sector + x1", PANEL).fit().summary())
    yield case("statsmodels, clustered", two.model.fit(**clusters).summary())
    yield case("statsmodels, HAC", one.model.fit(cov_type="HAC", cov_kwds={"maxlags": 2}).summary(slim=True))
    yield case("statsmodels, LaTeX", one.model.fit(cov_type="HC1", use_t=True).summary().as_latex())
    yield case("statsmodels, arrays", sm.OLS(PANEL.y, sm.add_constant(PANEL[["x1", "x2"]])).fit().summary())
    yield case("anova_lm", sm.stats.anova_lm(crossed), "mtcars", "mpg")
    yield case("anova_lm, type 2", sm.stats.anova_lm(two, typ=2), response="y")
    counts = {"N": lambda results: f"{results.nobs:.0f}"}
    yield case("summary_col", summary_col([one, two], stars=True, info_dict=counts, float_format="%.3f"))
    for name, formula, vcov in (
        ("pyfixest, clustered", "y ~ x1 + C(sector) | year", {"CRV1": "firm"}),
        ("pyfixest, robust", "y ~ x1 * x2", "hetero"),
    ):
        with contextlib.redirect_stdout(io.StringIO()) as shown:
            pf.feols(formula, PANEL, vcov=vcov).summary()
        yield case(name, shown.getvalue())
    indexed = PANEL.set_index(["firm", "year"])
    yield case(
        "linearmodels", PooledOLS.from_formula("y ~ 1 + x1 + x2", indexed).fit(cov_type="robust"), whole=False
    )
    yield case(
        "linearmodels, effects",
        PanelOLS.from_formula("y ~ 1 + x1 + EntityEffects", indexed).fit(),
        whole=False,
    )


def from_pspp():
    opening = (
        "GET DATA /TYPE=TXT /FILE='reference/data/panel.csv' /DELIMITERS=',' /QUALIFIER='\"' /FIRSTCASE=2"
        " /VARIABLES=firm F8.0 year F8.0 sector A10 y F20.0 x1 F20.0 x2 F20.0 w F8.0.\n"
    )
    for name, command, response in (
        ("pspp", "REGRESSION /VARIABLES=x1 x2 /DEPENDENT=y /STATISTICS=COEFF R ANOVA CI TOL.", None),
        ("pspp, GLM", "GLM y BY firm year /DESIGN=firm year.", "y"),
    ):
        with tempfile.NamedTemporaryFile("w", suffix=".sps") as syntax:
            print(opening + command, file=syntax, flush=True)
            yield case(name, subprocess.check_output(["pspp", syntax.name], text=True), response=response)


from_r = json.loads(subprocess.check_output(["Rscript", "reference/outputs/printed.R"]))
versions = from_r["versions"] | {name: version(name) for name in ("statsmodels", "pyfixest", "linearmodels")}
imitated = (case(f"imitation of {name}", *rest) for name, rest in imitations.each(PANEL, CARS))
lines = (
    json.dumps(each, ensure_ascii=False)
    for each in (*from_r["cases"], *from_python(), *from_pspp(), *imitated)
)
others = json.dumps(
    from_r["others"], ensure_ascii=False, indent=0
)  # outputs that are of no least-squares fit
cases = ",\n".join(lines)
Path("reference/outputs.json").write_text(
    f'{{"versions": {json.dumps(versions)}, "others": {others}, "cases": [\n{cases}\n]}}\n', encoding="utf-8"
)

"""Stata's output. It is imitated, with numbers from exact rationals: see imitation.py."""

import re

import numpy as np
import pytest
from documents.stata.imitation import (
    CROSSED,
    HEADINGS,
    RULE,
    areg,
    fit,
    g,
    head,
    log,
    newey,
    reghdfe,
    regress,
    row,
    spoiled,
    table,
    wald,
    workers,
    xtreg,
)

import lmcheck
from lmcheck.documents.containers import open_document

D = workers()
X = {"age": D.age, "school": D.school}
PLAIN, ROBUST = fit(D.pay, X), fit(D.pay, X, errors="robust")
WITHIN = fit(D.pay, X, effects=D.firm)
LEVELS = {"\nregion\n2 ": D.region == 2, "3 ": D.region == 3}
CLEAR = ("ok", "consistent")


def case(command, model, layout=regress, *details):
    return pytest.param(command, model, layout(model, *details), id=command)


MODELS = [
    case("regress pay age school", PLAIN),
    case("reg pay age sch, r", ROBUST),
    case("reg pay age school, vce(cluster firm)", fit(D.pay, X, clusters=D.firm), regress, "pay", "firm"),
    case("reg pay age school [aw=size]", fit(D.pay, X, weights=D["size"])),
    case("reg pay age school [pw=size]", fit(D.pay, X, weights=D["size"], errors="robust")),
    case("reg pay age i.region", fit(D.pay, {"age": D.age, **LEVELS})),
    case("reg pay age i.region, nocons", fit(D.pay, {"age": D.age, **LEVELS}, constant=False)),
    case(
        "reg pay ibn.region age, noconstant",
        fit(
            D.pay,
            {"region\n1 ": D.region == 1, "2 ": D.region == 2, "3 ": D.region == 3, "\nage": D.age},
            constant=False,
        ),
    ),
    case("reg pay ib3.region", fit(D.pay, {"region\n1 ": D.region == 1, "2 ": D.region == 2})),
    case("reg pay c.age##c.age", fit(D.pay, {"age": D.age, "\nc.age#c.age": D.age**2})),
    case(
        "reg pay age school if size > 2 & !missing(age) in 3/l",
        fit(D.pay[2:][D["size"][2:] > 2], {name: x[2:][D["size"][2:] > 2] for name, x in X.items()}),
    ),
    case("areg pay age school, absorb(firm)", WITHIN, areg, "firm", 8),
    case("areg pay, absorb(firm)", fit(D.pay, {}, effects=D.firm), areg, "firm", 8),
    case("xtreg pay age school, fe i(firm)", WITHIN, xtreg, "firm", 8),
    case(
        "xtreg pay age school, fe i(firm) vce(robust)",
        fit(D.pay, X, effects=D.firm, clusters=D.firm, errors="nested"),
        *(xtreg, "firm", 8, "firm"),
    ),
    case("reghdfe pay age school, absorb(firm)", WITHIN, reghdfe, "firm", 8),
    case("newey pay age school, lag(2)", fit(D.pay, X, lags=2), newey, 2),
]


@pytest.mark.parametrize(("command", "model", "output"), MODELS)
def test_a_model_agrees_and_a_wrong_digit_fails(command, model, output):
    text = log(command, output)
    audit = lmcheck.verify(text, D)
    assert audit.ok, str(audit)
    assert audit.recomputed
    for each in (text, output):
        assert lmcheck.verify(each).status in CLEAR
        assert lmcheck.verify(spoiled(each, g(model.b[0]))).status == "failed"
    assert lmcheck.verify(text, D.assign(pay=D.pay + (D.index == 20) + (D.index == 21))).status == "failed"


def test_without_its_command_a_model_is_confirmed_but_not_convicted():
    assert lmcheck.verify(regress(PLAIN), D).ok
    assert lmcheck.verify(regress(PLAIN), D[3:]).status == "incomplete"


def older(text):
    return text.replace("Coefficient  Std. err.", "     Coef.   Std. Err.").replace("conf. int", "Conf. Int")


def wrapped(text, width=60):
    cut = re.compile(f"(.{{{width}}})(?=.)")
    return "\n".join(cut.sub(r"\1\n> ", line) for line in text.split("\n"))


def in_smcl(text):
    text = text.replace(CROSSED, "{hline 13}{c +}{hline 64}").replace(RULE, "{hline 78}")
    return "{smcl}\n" + text.replace(" | ", " {c |}{res} ").replace("\n. ", "\n{com}. ")


def in_boxes(text):
    return re.sub("-{3,}", lambda rule: "─" * len(rule[0]), text).replace("─+", "─┼").replace(" | ", " │ ")


def without_bars(text):
    return text.replace(" | ", "   ")


@pytest.mark.parametrize("change", [older, wrapped, in_smcl, in_boxes, without_bars])
def test_other_layouts(change, tmp_path):
    path = tmp_path / ("run.smcl" if change is in_smcl else "run.log")
    text = change(log("regress pay age school", regress(PLAIN)))
    path.write_text(text, encoding="utf-8")
    assert lmcheck.verify(path, D).ok
    path.write_text(spoiled(text, g(PLAIN.se[1])), encoding="utf-8")
    assert lmcheck.verify(path).status == "failed"


def test_an_old_version_cuts_a_command_one_character_sooner():
    command = "reg pay age school if".ljust(73) + "year;"
    top = f"{'-' * 79}\n       log:  run.log\n\n. {command[:76]}\n> {command[76:]}\n\n"
    assert lmcheck.verify(f"{top}{regress(PLAIN)}\n. use workers;\n", D).ok


def test_names_that_are_cut_short():
    data = D.rename(columns={"age": "years_of_life", "school": "years_of_college_life"})
    model = fit(D.pay, {"years_of_l~e": D.age, "years_of_c~e": D.school})
    assert lmcheck.verify(log("reg pay years*", regress(model)), data).ok
    assert lmcheck.verify(regress(model), data).ok


def test_base_levels_and_omitted_columns_claim_nothing():
    names = {
        "age": D.age,
        "       twice |          0  (omitted)\n\nregion\n          1  |          0  (base)\n2 ": D.region
        == 2,
    }
    text = log(
        "gen twice = 2 * age",
        "reg pay age twice i.region, base",
        regress(fit(D.pay, {**names, "3 ": D.region == 3})),
    )
    assert lmcheck.verify(text, D).ok


def test_a_missing_value_is_above_every_number():
    data = D.assign(size=D["size"].where(D.index % 5 > 0))
    kept = ~(data["size"] <= 4)
    model = fit(D.pay[kept], {"age": D.age[kept]})
    assert lmcheck.verify(log("reg pay age if size > 4", regress(model)), data).ok
    assert lmcheck.verify(log("reg pay age if size > 4 & size < .", regress(model)), data).status == "failed"


def test_a_perfect_fit_has_dots():
    left = [
        "      Source |       SS           df       MS      ",
        CROSSED[:48],
        "       Model |           8         1           8   ",
        "    Residual |           0         0           .   ",
        CROSSED[:48],
        "       Total |           8         1           8   ",
    ]
    right = {"Number of obs": 2, "F(1, 0)": ".", "Prob > F": ".", "R-squared": "1.0000"}
    rows = [f"{name:>12} |{b:>11}{'          .' * 5}" for name, b in (("x", 2), ("_cons", -1))]
    top = head(left, [*right.items(), ("Adj R-squared", "."), ("Root MSE", 0)])
    text = log("reg y x", "\n".join([top, RULE, f"           y {HEADINGS}", CROSSED, *rows, RULE, ""]))
    assert lmcheck.verify(text).status in CLEAR
    assert lmcheck.verify(text, {"y": [1, 5], "x": [1, 3]}).ok
    assert lmcheck.verify(text, {"y": [1, 5], "x": [1, 4]}).status == "failed"


def test_a_perfect_fit_with_robust_errors_has_a_root_of_zero():
    right = {"Number of obs": 2, "F(0, 0)": ".", "Prob > F": ".", "R-squared": "1.0000", "Root MSE": 0}
    rows = [f"{name:>12} |{b:>11}{'          .' * 5}" for name, b in (("x", 2), ("_cons", -1))]
    lines = [head(["Linear regression"], right.items()), RULE, f"{'|':>14}{'Robust':>21}"]
    lines += [f"           y {HEADINGS}", CROSSED, *rows, RULE, ""]
    text = log("reg y x, robust", "\n".join(lines))
    assert lmcheck.verify(text).status in CLEAR
    assert lmcheck.verify(text.replace("1.0000", "0.9000")).status == "failed"


def test_a_large_f_is_printed_as_a_bound():
    def bounded(model):
        return re.sub(r"(F\(\d, \d+\) +)= +\S+", r"\1>  99999.00", regress(model))

    assert lmcheck.verify(bounded(fit(D.age * 64 + D.pay / 8, {"age": D.age}))).status in CLEAR
    assert lmcheck.verify(bounded(PLAIN)).status == "failed"


def test_clusters_may_outnumber_the_residual_df():
    few = D[D.year < 2003]
    columns = {"age": few.age, "school": few.school, "size": few["size"], "year": few.year - 2000}
    model = fit(few.pay, columns | {f"f{k}": few.firm == k for k in range(2, 9)}, clusters=few.firm)
    assert model.df < model.df_t
    assert lmcheck.verify(regress(model, clusters="firm")).status in CLEAR


def lincom(model):
    weights = np.array([1, 2, 0])
    line = row("(1)", weights @ model.b, (weights @ model.V @ weights) ** 0.5, model.df_t)
    return f" ( 1)  age + 2*school = 0\n\n{RULE}\n         pay {HEADINGS}\n{CROSSED}\n{line}\n{RULE}\n"


def vif():
    inflation = 1 / (1 - fit(D.age, {"school": D.school}).r2)
    rows = "".join(f"{name:>12} |{inflation:10.2f}{1 / inflation:12.6f}\n" for name in X)
    return (
        f"    Variable |       VIF       1/VIF\n{CROSSED[:36]}\n{rows}{CROSSED[:36]}\n    Mean VIF "
        f"|{inflation:10.2f}\n"
    )


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("test age school", wald(ROBUST, "age", "school")),
        ("lincom age + 2*school", lincom(ROBUST)),
        ("vif", vif()),
    ],
    ids=["test", "lincom", "vif"],
)
def test_what_follows_a_model_is_checked(command, output):
    before = ["reg pay age school, robust", regress(ROBUST), "estimates store first", command]
    assert lmcheck.verify(log(*before, output), D).ok
    number = re.search(r"\d*\.\d\d+", output)[0]
    assert lmcheck.verify(log(*before, spoiled(output, number)), D).status == "failed"


@pytest.mark.parametrize(
    "between", ["quietly reg pay age school size", "mymodel pay", "estimates restore old"]
)
def test_a_test_after_an_unseen_fit_is_not_held_to_the_last_that_was_printed(between):
    other = wald(fit(D.pay, {**X, "size": D["size"]}), "age")
    audit = lmcheck.verify(log("reg pay age school", regress(PLAIN), between, "test age", other), D)
    assert audit.ok
    assert [each.what for each in audit.skipped] == ["a test"]


def test_a_loop_of_models_and_tests():
    models = {name: fit(D[name], X) for name in ("pay", "size")}
    outputs = [each for name, m in models.items() for each in (regress(m, name), wald(m, "age"))]
    loop = ["foreach y in pay size {", "  2. reg `y' age school", "  3. test age", "  4. }"]
    audit = lmcheck.verify(log(*loop, *outputs), D)
    assert audit.ok
    assert len(audit.parts) == 2
    assert lmcheck.verify(log(*loop, *outputs[:3], outputs[1]), D).status == "failed"


TTEST = f"""Two-sample t test with equal variances
{RULE}
   Group |     Obs        Mean    Std. err.   Std. dev.   [95% conf. interval]
---------+{"-" * 68}
       0 |      24       12.25          .5     2.44949    11.21567    13.28433
{RULE}
    diff = mean(0) - mean(1)                                      t =  -0.0812

    Ha: diff < 0                 Ha: diff != 0                 Ha: diff > 0
 Pr(T < t) = 0.4676         Pr(|T| > |t|) = 0.9353          Pr(T > t) = 0.5324
"""
BY_Z = table(PLAIN, "pay").replace("t    P>|t|", "z    P>|z|")
OTHERS = {
    "logit high age school": head(["Logistic regression"], [("Number of obs", 48)]) + BY_Z,
    "ivregress 2sls pay age (school = size), small": "Instrumental variables 2SLS regression\n\n"
    + regress(PLAIN),
    "qreg pay age school": head(["Median regression"], [("Number of obs", 48)]) + table(PLAIN, "pay"),
    "svy: reg pay age school": "Survey: Linear regression\n\n"
    + head([], [("Number of obs", 48)])
    + table(ROBUST, "pay"),
    "prais pay age school": "Prais–Winsten AR(1) regression with iterated estimates\n\n" + regress(PLAIN),
    "xtreg pay age school, re": head(["Random-effects GLS regression"], [("Number of obs", 48)]) + BY_Z,
    "margins, dydx(*)": table(PLAIN, "").replace("Coefficient", "      dy/dx"),
    "ttest pay, by(union)": TTEST,
}


@pytest.mark.parametrize("command", OTHERS)
def test_other_output_is_skipped_and_never_refitted(command):
    model, other = regress(fit(D.pay, {"age": D.age})), OTHERS[command].replace(g(PLAIN.b[0]), "9.876543")
    for text in (log("reg pay age", model, command, other), f"{model}\n{other}"):
        audit = lmcheck.verify(text, D)
        assert audit.status == "ok" or (command.startswith("ttest") and command not in text), str(audit)
        assert audit.skipped


def test_all_that_a_loop_of_descriptions_prints_is_skipped():
    loop = ["foreach v in pay age {", "  2. ttest `v', by(union)", "  3. }", TTEST, TTEST]
    assert lmcheck.verify(log("reg pay age school", regress(PLAIN), *loop), D).ok


def test_a_damaged_row_is_not_passed():
    text = regress(PLAIN).replace(g(PLAIN.se[0]), "")
    assert lmcheck.verify(log("reg pay age school", text), D).status == "incomplete"


def stored(columns, width=13):
    lines = [RULE[:40], "    Variable |" + "".join(f"{name:^{width}}" for name in columns), CROSSED[:40]]
    for place, name in enumerate(PLAIN.names):
        for label, numbers in ((name, "b"), ("", "se")):
            cells = (f"{g(getattr(model, numbers)[place]):>{width - 2}}  " for model in columns.values())
            lines.append(f"{label:>12} |{''.join(cells)}")
    fits = "".join(f"{model.r2:>{width - 2}.4f}  " for model in columns.values())
    return "\n".join([*lines, CROSSED[:40], f"          r2 |{fits}", RULE[:40], f"{'Legend: b/se':>40}", ""])


def test_a_table_of_stored_estimates():
    commands = ["qui reg pay age school", "est sto ols", "qui reg pay age school, r", "est sto white"]
    text = log(*commands, "estimates table ols white, se stats(r2)", stored({"ols": PLAIN, "white": ROBUST}))
    audit = lmcheck.verify(text, D)
    assert audit.ok
    assert [part.title for part in audit.parts] == ["ols", "white"]
    assert lmcheck.verify(text.replace(g(ROBUST.se[0]), g(PLAIN.se[0])), D).status == "failed"
    other = lmcheck.verify(text.replace("reg pay age school, r", "tobit pay age school"), D)
    assert other.ok
    assert [each.what for each in other.skipped] == ["a model fitted by `tobit`"]


def test_the_columns_of_esttab_are_the_fits_that_were_stored():
    young = D.age < 45
    models = PLAIN, fit(D.pay[young], {name: x[young] for name, x in X.items()})
    lines = ["-" * 44, f"{'(1)':>25}{'(2)':>16}", f"{'pay':>25}{'pay':>16}", "-" * 44]
    for k, name in enumerate(PLAIN.names):
        lines += [f"{name:<9}" + "".join(f"{m.b[k]:16.3f}" for m in models)]
        lines += [" " * 10 + "".join(f"({m.se[k]:.3f})".rjust(16) for m in models), ""]
    lines[-1:] = ["-" * 44, "N" + " " * 8 + "".join(f"{m.n:16}" for m in models), "-" * 44]
    output = "\n".join([*lines, "Standard errors in parentheses", ""])
    text = log(
        "eststo: qui reg pay age school",
        "eststo: qui reg pay age school if age < 45",
        "esttab, se nostar",
        output,
    )
    assert lmcheck.verify(text, D).ok
    assert lmcheck.verify(spoiled(text, f"{models[1].b[0]:.3f}"), D).status == "failed"


def test_esttab_cuts_the_names_of_levels_and_shows_their_base():
    model = fit(D.pay, {"2.long_regi~n": D.region == 2, "3.long_regi~n": D.region == 3})
    lines = ["-" * 30, f"{'(1)':>29}", f"{'pay':>29}", "-" * 30, f"1.long_regi~n{0:16}", f"{'(.)':>30}", ""]
    for name, b, se in zip(model.names, model.b, model.se, strict=True):
        lines += [f"{name:<13}{b:16.3f}", f"({se:.3f})".rjust(30), ""]
    output = "\n".join([*lines[:-1], "-" * 30, "Standard errors in parentheses", ""])
    text = log("rename region long_region_of_origin", "qui reg pay i.long", "esttab, se nostar", output)
    assert lmcheck.verify(text, D).ok


def test_stored_estimates_need_no_command():
    audit = lmcheck.verify(f"{regress(PLAIN)}\n{stored({'ols': PLAIN})}")
    assert audit.status == "consistent"
    assert len(audit.parts) == 2


def test_an_old_version_runs_long_df_into_the_sums_of_squares():
    rss, mss, df = 1813024.05, 61878627.9, 1_999_997
    text = f"""\
      Source |       SS       df       MS              Number of obs = 2000000
-------------+------------------------------           F(  2,1999997) =       .
       Model |  {mss}     2  {mss / 2:.1f}           Prob > F      =  0.0000
    Residual |  {rss}{df}  {g(rss / df, 11)}           R-squared     =  {mss / (mss + rss):.4f}
-------------+------------------------------           Adj R-squared =  0.9715
       Total |  {mss + rss:.1f}{df + 2}  {g((mss + rss) / (df + 2), 10)}           Root MSE      =  .95211
"""
    assert lmcheck.verify(text).status in CLEAR
    assert lmcheck.verify(spoiled(text, str(rss))).status == "failed"


LAST_ROW = row("_cons", ROBUST.b[2], ROBUST.se[2], ROBUST.df_t)
AS_PUBLISHED = {
    "a page's foot": lambda text: text.replace(
        f"]\n{CROSSED}", f"]\n\nA college      21      An author\n{CROSSED}"
    ),
    "a caption": lambda text: without_bars(
        text.replace(f"{LAST_ROW}\n{RULE}", f"{LAST_ROW}\nFigure 12 for Model 4")
    ),
    "a typed column": lambda text: text.replace("interval]", "interval]  Mean").replace(
        LAST_ROW, f"{LAST_ROW}  1.5"
    ),
    "the viewer's numbers": lambda text: wrapped(text.replace("\n. ", "\n 12 . "), 77),
    "the viewer's margin": lambda text: re.sub(r"\n(?!\. )", "\n    ", wrapped(text, 75)).replace(
        "\n. ", "\n 12 . "
    ),
}


@pytest.mark.parametrize("change", AS_PUBLISHED)
def test_what_authors_and_pages_add(change):
    text = AS_PUBLISHED[change](log("reg pay age school, robust", regress(ROBUST)))
    assert lmcheck.verify(text).status in CLEAR
    assert lmcheck.verify(spoiled(text, g(ROBUST.b[0]))).status == "failed"


def test_a_head_without_its_table_is_not_taken_for_classical():
    assert lmcheck.verify(regress(ROBUST).partition(RULE)[0]).status in CLEAR


def test_errors_that_reghdfe_repaired_cannot_fail():
    output = reghdfe(WITHIN, "firm", 8).replace(
        "iterations)\n", "iterations)\nWarning: VCV matrix was non-positive semi-definite\n"
    )
    other = fit(D.pay, X, effects=D.firm, errors="robust")
    for k in range(3):
        output = output.replace(*(row(m.names[k], m.b[k], m.se[k], m.df_t) for m in (WITHIN, other)))
    assert lmcheck.verify(log("reghdfe pay age school, absorb(firm)", output), D).status == "consistent"
    unwarned = output.replace("non-positive semi-definite", "")
    assert lmcheck.verify(log("reghdfe pay age school, absorb(firm)", unwarned), D).status == "failed"


def test_a_link_and_a_paragraph_in_smcl_leave_no_trace(tmp_path):
    (tmp_path / "run.smcl").write_text('{smcl}\n{browse "http://a.b/c":MWFE estimator}{p_end}\n')
    assert open_document(tmp_path / "run.smcl").blocks[0].text.strip() == "MWFE estimator"

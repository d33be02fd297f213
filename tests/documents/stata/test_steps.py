"""Whole logs with their data. The output is imitated, with numbers from exact rationals: see imitation.py."""

import numpy as np
import pandas as pd
import pytest
from documents.stata.imitation import areg, facts, fit, g, head, log, regress, spoiled, table, workers, xtreg
from documents.stata.replayed import single

import lmcheck

D = workers()
X = {"age": D.age, "school": D.school}
PLAIN = regress(fit(D.pay, X))
OLD = D[D.age >= 30]
STEPS = [
    "use workers, clear",
    "drop if age < 30",
    f"({len(D) - len(OLD)} observations deleted)\n",
    "gen lpay = ln(pay)",
]
LOGGED = fit(single(np.log(OLD.pay)), {"age": OLD.age})


def verify(*pieces, data=D):
    return lmcheck.verify(log(*pieces), {"workers": data})


def test_a_model_rests_on_the_steps_before_it():
    audit = verify(*STEPS, "reg lpay age", regress(LOGGED, "lpay"))
    assert audit.ok
    assert [step.partition(": ")[2] for step in audit.steps] == [STEPS[0], STEPS[1], STEPS[3]]
    assert (
        verify(*STEPS, "reg lpay age", spoiled(regress(LOGGED, "lpay"), f"{LOGGED.r2:.4f}")).status
        == "failed"
    )
    assert (
        verify(*STEPS, "reg lpay age", regress(LOGGED, "lpay"), data=D.assign(pay=D.pay + 1)).status
        == "failed"
    )


def test_a_count_in_the_log_shows_where_the_data_part():
    audit = verify(*STEPS, "reg lpay age", regress(LOGGED, "lpay"), data=D.assign(age=D.age + 5))
    assert audit.status == "incomplete"
    assert "drop if age < 30" in " ".join(str(audit).split())


def test_after_an_unknown_step_a_model_can_pass_but_not_fail():
    assert verify("use workers", "mystery", "reg pay age school", PLAIN).ok
    audit = verify("use workers", "mystery", "reg pay age school", PLAIN, data=D[2:])
    assert audit.status == "incomplete"
    assert "line 4, `mystery`" in " ".join(str(audit).split())


def test_a_command_that_stata_refused_changes_nothing():
    assert verify(
        "use workers",
        "drop if agee < 30\nagee not found\nr(111);\n".join([". ", ""]),
        "reg pay age school",
        PLAIN,
    ).ok


HEADING = "      name:  <unnamed>\n  log type:  text\n opened on:   2 Jan 2020, 10:00:00\n"


def test_what_was_run_before_a_log_opened_is_not_known():
    assert verify("reg pay age school", PLAIN, data=D[2:]).status == "failed"
    assert verify(HEADING, "reg pay age school", PLAIN, data=D[2:]).status == "incomplete"
    assert (
        verify("use workers", "log close", HEADING, "reg pay age school", PLAIN, data=D[2:]).status
        == "incomplete"
    )
    assert (
        verify("use workers", "log using a", HEADING, "reg pay age school", PLAIN, data=D[2:]).status
        == "failed"
    )


def test_a_load_takes_only_the_file_of_its_name(tmp_path):
    D.to_stata(tmp_path / "workers.dta")
    D[5:].to_stata(tmp_path / "others.dta")
    files = [tmp_path / "others.dta", tmp_path / "workers.dta"]
    assert lmcheck.verify(log('use "$root\\data\\Workers"', "reg pay age school", PLAIN), files).ok
    assert lmcheck.verify(log("use others", "reg pay age school", PLAIN), files).status == "failed"
    assert (
        lmcheck.verify(log(f"use {files[1]}", "reg pay age school", PLAIN), files[:1]).status == "incomplete"
    )


def test_labels_name_the_levels(tmp_path):
    towns = pd.Categorical.from_codes(D.region - 1, ["York", "Ely", "Bath"])
    D.assign(town=towns).to_stata(tmp_path / "workers.dta")
    D.assign(Name=towns).to_csv(tmp_path / "workers.csv", index=False)
    coded = regress(fit(D.pay, {"town\nEly ": towns == "Ely", "Bath ": towns == "Bath"}))
    assert verify("use workers", "reg pay i.town", coded, data=tmp_path / "workers.dta").ok
    encoded = regress(fit(D.pay, {"town\nEly ": towns == "Ely", "York ": towns == "York"}))
    steps = ["import delimited workers.csv", "encode name, gen(town)", "reg pay i.town", encoded]
    assert verify(*steps, data=tmp_path / "workers.csv").ok


def test_imports(tmp_path):
    columns = D[["pay", "age", "school"]]
    columns.to_csv(tmp_path / "bare.txt", sep=" ", index=False, header=False)
    columns.to_csv(tmp_path / "bare.csv", index=False, header=False)
    pd.concat([columns, columns[:3]]).to_excel(tmp_path / "book.xlsx", index=False, startrow=2)
    loads = {
        "bare.txt": ["infile pay age school using bare.txt"],
        "bare.csv": ["import delimited bare.csv, varnames(nonames)", "rename (v1-v3) (pay age school)"],
        "book.xlsx": ["import excel book.xlsx, cellrange(A3:C51) firstrow"],
    }
    for name, steps in loads.items():
        assert lmcheck.verify(log(*steps, "reg pay age school", PLAIN), tmp_path / name).ok, name


def test_a_copy_of_a_file_may_hide_that_it_held_floats():
    data = D.assign(age=1000 + D.age / 7)
    model = regress(fit(D.pay, {"age": single(data.age)}))
    assert model != regress(fit(D.pay, {"age": data.age}))
    assert verify("use workers", "reg pay age", model, data=data).ok


def test_lags_go_by_time():
    gapped = D.drop([2, 9])
    earlier = gapped.assign(year=gapped.year + 1)[["firm", "year", "pay"]]
    both = gapped.merge(earlier, on=["firm", "year"], suffixes=("", "_before"))
    model = regress(fit(both.pay, {"pay\nL1.": both.pay_before}))
    assert verify("use workers", "xtset firm year", "reg pay L.pay", model, data=gapped[::-1]).ok
    settings = (
        "Panel variable: firm (unbalanced)\n Time variable: year, 2001 to 2006\n         Delta: 1 unit\n"
    )
    assert verify("use workers", "xtset", settings, "reg pay L.pay", model, data=gapped).ok


def test_a_file_may_have_its_panels_set():
    assert verify(
        "use workers", "xtreg pay age school, fe", xtreg(fit(D.pay, X, effects=D.firm), "firm", 8)
    ).ok


def test_the_sample_of_another_estimator_can_confirm_but_not_convict():
    data = D.assign(size=D["size"].where(D.index > 4))
    pieces = ["use workers", "qui ivregress 2sls pay (age = size)", "reg pay age if e(sample)"]
    model = regress(fit(D.pay[5:], {"age": D.age[5:]}))
    assert verify(*pieces, model, data=data).ok
    assert verify(*pieces, model).status == "incomplete"


def test_a_model_for_each_group():
    outputs = [
        f"-> region = {k}\n\n{regress(fit(part.pay, {'age': part.age}))}" for k, part in D.groupby("region")
    ]
    audit = verify("use workers", "bysort region: reg pay age", *outputs)
    assert audit.ok
    assert len(audit.parts) == 3


def test_xi_and_frequency_weights():
    rows = D.loc[D.index.repeat(D["size"])]
    model = regress(fit(rows.pay, {"_Iregion_2": rows.region == 2, "_Iregion_3": rows.region == 3}))
    assert verify("use workers", "xi: reg pay i.region [fw=size]", model).ok


def test_results_of_a_fit():
    first = fit(D.pay, {"age": D.age})
    residuals = D.pay - first.b[0] * D.age - first.b[1]
    leverage = 1 / len(D) + (D.age - D.age.mean()) ** 2 / ((D.age - D.age.mean()) ** 2).sum()
    kept = (residuals / first.sigma / np.sqrt(1 - leverage)).abs() < 1.5
    value = single(single(residuals) + first.b[0] * D.school + first.r2)
    model = regress(fit(value[kept], {"school": D.school[kept]}), "y")
    steps = [
        "qui reg pay age",
        "predict e, resid",
        "predict z, rstandard",
        "gen y = e + _b[age] * school + e(r2)",
    ]
    assert not kept.all()
    assert verify("use workers", *steps, "reg y school if abs(z) < 1.5 & e(sample)", model).ok


def test_stepwise_fits_some_terms_on_the_rows_that_have_them_all():
    data = D.assign(size=D["size"].where(D.index > 4))
    model = regress(fit(D.pay[5:], {"age": D.age[5:]}))
    assert verify("use workers", "stepwise, pr(.1): reg pay age size", model, data=data).ok
    assert verify("use workers", "stepwise, pr(.1): reg pay age size", model).status == "failed"


def test_a_first_stage_is_least_squares():
    stage = fit(OLD.school, {"age": OLD.age, "size": OLD["size"]})
    first = f"First-stage regressions\n{'-' * 23}\n\n{head([], facts(stage))}\n{table(stage, 'school')}"
    second = head(["Instrumental variables 2SLS regression"], [("Number of obs", len(OLD))])
    second += table(fit(D.pay, X), "pay").replace("t    P>|t|", "z    P>|z|")
    command = "ivregress 2sls pay age (school = size) if age >= 30, first"
    audit = verify("use workers", command, first, second)
    assert audit.ok
    assert len(audit.skipped) == 1
    assert verify("use workers", command, spoiled(first, g(stage.b[0])), second).status == "failed"


def test_one_model_that_cannot_be_refitted_stops_no_other():
    absorbing = areg(fit(D.pay, X, effects=D.firm.sample(frac=1, random_state=0).to_numpy()), "plant", 8)
    audit = verify("use workers", "areg pay age school, a(plant)", absorbing, "reg pay age school", PLAIN)
    assert [part.status for part in audit.parts] == ["incomplete", "ok"]


@pytest.mark.parametrize(
    ("lines", "limit"),
    [
        (
            ["forvalues i = 1/9000 {", "  2. forvalues j = 1/9000 {", "  3. di 1", "  4. }", "  5. }"],
            "30,000 commands",
        ),
        (["program again", "  1. again", "  2. end", "again"], "nested past the limit"),
        (
            ["local a xxxxxxxxxx", "forvalues i = 1/30 {", "  2. local a `a' `a'", "  3. }"],
            "100,000 characters",
        ),
        (["expand 1e9"], "rows"),
    ],
)
def test_code_past_a_limit_is_not_followed(lines, limit):
    audit = verify("use workers", *lines, "reg pay age school", PLAIN, data=D[2:])
    assert audit.status == "incomplete"
    assert limit in " ".join(str(audit).split())


def test_the_counts_under_a_loop_are_compared_in_all():
    loop = ["use workers", "foreach v in age pay {", "  2. gen l`v' = ln(`v' - 25)", "  3. }"]
    counts = [f"({(D[name] <= 25).sum()} missing values generated)\n" for name in ("age", "pay")]
    kept = D[D.age > 25]
    model = fit(kept.pay, {"lage": single(np.log(kept.age - 25))})
    pieces = [*loop, *counts, "reg pay lage", regress(model)]
    assert verify(*pieces).ok
    assert verify(*pieces, data=D.assign(pay=D.pay / 2)).status == "failed"
    audit = verify(*pieces, data=D.assign(age=D.age - 5))
    assert audit.status == "incomplete"
    assert "missing values generated in all" in " ".join(str(audit).split())


def test_a_loop_that_stopped_at_an_error_spoils_nothing_unless_it_changes_the_data():
    def status(body):
        loop = ["foreach v in age pay {", f"  2. {body}", "  3. }", "invalid syntax\nr(198);\n"]
        return verify("use workers", *loop, "reg pay age school", PLAIN, data=D[2:]).status

    assert status("sum `v'") == "failed"
    assert status("replace `v' = 0 in 1") == "incomplete"

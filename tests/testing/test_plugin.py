import json

import pytest
from statsmodels.regression.linear_model import RegressionResults, RegressionResultsWrapper

from lmcheck.reconciler import Audit

pytest_plugins = ["pytester"]

AUDIT = "--lmcheck-audit"


def failed(result):
    """The names of the tests that failed, or gave an error."""
    lines = [line.split() for line in result.outlines if line.startswith(("FAILED test", "ERROR test"))]
    return sorted(words[1].split("::", 1)[1] for words in lines)


def test_the_plugin_loads_by_entry_point_and_imports_nothing_heavy(pytester):
    pytester.makepyfile("""
        import sys
        def test_light():
            assert "lmcheck.testing.plugin" in sys.modules
            assert not {"numpy", "pandas", "scipy", "statsmodels", "flint"} & set(sys.modules)
    """)
    pytester.makeini("[pytest]\nlmcheck_rtol = 1e-8")
    pytester.runpytest_subprocess("--lmcheck-report=out.json").assert_outcomes(passed=1)


def test_a_failed_assertion_shows_no_frame_of_ours(project, pytester):
    project("def test_a(): assert_verified(aliased())")
    result = pytester.runpytest()
    result.stdout.fnmatch_lines(["E *error [[]aliased[]]*", "E *estimate *twice*DISAGREES", "test_it.py:*"])
    result.stdout.no_fnmatch_line("*lmcheck/testing*")


def test_wrong_fits_fail_their_tests_only_when_asked(project, pytester):
    project("""
        def test_sound(): sound()
        def test_wrong(): zero_weights()
        def test_derived(): sound().get_robustcov_results("cluster", groups=np.arange(40) % 2)
        def test_unchecked(): unknown_covariance()
        def test_refused(): sm.GLS(frame().y, frame().x).fit()
        def test_no_fit(): pass
    """)
    pytester.runpytest().assert_outcomes(passed=6)
    before = dict(vars(RegressionResults)), dict(vars(RegressionResultsWrapper))
    result = pytester.runpytest(AUDIT)
    assert failed(result) == ["test_derived", "test_wrong"]
    result.stdout.fnmatch_lines(
        [
            "lmcheck found a wrong fit (zero-weights).",
            "The fit made at *faulty_fits.py:*",
            "error [[]zero-weights[]]*",
            '*@pytest.mark.lmcheck(allow=[[]"zero-weights"[]])*',
            "6 fits: 2 verified, 1 incomplete, 1 refused, 2 failed.",
            "failed     test_it.py:8  degenerate-covariance",
            "refused    test_it.py:10  This is a GLS fit*",
            "incomplete *  unchecked",
        ]
    )
    assert before == (dict(vars(RegressionResults)), dict(vars(RegressionResultsWrapper)))


def test_markers_allow_codes_or_opt_out(project, pytester):
    project("""
        pytestmark = pytest.mark.lmcheck(allow=["aliased"])
        def test_by_module(): aliased()
        def test_other_code(): zero_weights()

        @pytest.mark.lmcheck(allow="zero-weights")
        def test_both(): aliased(), zero_weights()

        @pytest.mark.lmcheck(audit=False)
        class TestOut:
            def test_out(self): zero_weights()

            @pytest.mark.lmcheck(audit=True)
            def test_in_again(self): zero_weights()
    """)
    result = pytester.runpytest(AUDIT, "--strict-markers")
    assert failed(result) == ["TestOut::test_in_again", "test_other_code"]
    result.stdout.fnmatch_lines(["5 fits: 3 allowed, 2 failed."])


@pytest.mark.parametrize("options", [[], [AUDIT]])
def test_a_mistyped_marker_is_an_error(project, pytester, options):
    project("""
        @pytest.mark.parametrize("_", [
            pytest.param(0, marks=pytest.mark.lmcheck(allow=["alised"])),
            pytest.param(1, marks=pytest.mark.lmcheck("aliased")),
            pytest.param(2, marks=pytest.mark.lmcheck(skip=True)),
            pytest.param(3, marks=pytest.mark.lmcheck(audit="no")),
        ])
        def test_a(_): pass
    """)
    result = pytester.runpytest(*options)
    result.assert_outcomes(errors=4)
    result.stdout.fnmatch_lines(["*Did you mean 'aliased'?*", "*takes allow=*"])


def test_an_explicit_assertion_stands_for_its_fit(project, pytester):
    project("""
        def test_allowed(): assert_verified(aliased(), allow=["aliased"])
        def test_loose(): assert_verified(low_precision(), rtol=0.1)
        def test_other_fit(): assert_verified(aliased(), allow=["aliased"]); aliased()
    """)
    assert failed(pytester.runpytest(AUDIT)) == ["test_other_fit"]


def test_fits_are_judged_as_they_were_made(project, pytester):
    project("""
        def arrays(): return frame().y.to_numpy(copy=True), sm.add_constant(frame().x.to_numpy())
        def test_edited():
            y, X = arrays()
            sm.OLS(y, X).fit()
            X[:, 1] = y[:] = 0
        def test_removed(): sound().remove_data()
        def test_wrong_and_removed(): zero_weights().remove_data()
    """)
    result = pytester.runpytest(AUDIT)
    assert failed(result) == ["test_wrong_and_removed"]
    result.stdout.fnmatch_lines(["3 fits: 2 verified, 1 failed."])


def test_the_tests_see_no_difference(project, pytester):
    project("""
        import os, pickle, random, warnings
        import statsmodels.formula.api as smf

        @pytest.mark.lmcheck(allow=["aliased", "formula-trap"])
        def test_a():
            np.random.seed(1), random.seed(1)
            calls = []
            def counted(x):
                calls.append(1)
                return x
            with warnings.catch_warnings(record=True) as caught, np.errstate(all="raise"):
                warnings.simplefilter("always")
                filters = list(warnings.filters)
                made = [
                    sm.OLS(frame().y.to_numpy(), np.ones((40, 2))).fit(),
                    smf.ols("y ~ counted(x) + I(k^2)", frame()).fit(),
                    sound(cov_type="cluster", cov_kwds={"groups": np.arange(40) % 8}),
                    sound().get_robustcov_results("HC3"),
                ]
                assert filters == warnings.filters
            inner = [getattr(fit, "_results", fit) for fit in made]
            objects = [part for fit in inner for part in (fit, fit.model, fit.model.data)]
            seen = [
                [(sorted(vars(part)), sorted(vars(part).get("_cache", ()))) for part in objects],
                [(str(warning.message), warning.filename, warning.lineno) for warning in caught],
                calls, made[2].f_pvalue, np.random.random(), random.random(), len(pickle.dumps(made[0])),
            ]
            with open("seen.txt", "a") as file:
                print(seen, file=file)
    """)
    pytester.runpytest().assert_outcomes(passed=1)
    result = pytester.runpytest(AUDIT)
    result.stdout.fnmatch_lines(["5 fits: 3 verified, 2 allowed."])
    plain, audited = (pytester.path / "seen.txt").read_text().splitlines()
    assert plain == audited


def test_inner_fits_of_statsmodels_and_lmcheck_are_left_alone(project, pytester):
    project("""
        from statsmodels.stats.outliers_influence import variance_inflation_factor
        from statsmodels.tsa.stattools import adfuller

        def test_a():
            data = frame().eval("twice = 2 * k")
            sm.GLM(data.k, data[["x", "twice", "k"]], family=sm.families.Poisson()).fit()
            adfuller(data.x)
            variance_inflation_factor(data.to_numpy(), 0)
            assert_verified(lmcheck.lm("y ~ x", data))
    """)
    result = pytester.runpytest(AUDIT)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["No OLS or WLS fit*", "Not audited: * fits that statsmodels made*"])


def test_robust_errors_of_a_constrained_fit_are_refused_not_failed(project, pytester):
    project("""
        from statsmodels.base._constraints import fit_constrained_wrap
        def test_a():
            model = sm.OLS(frame().y.to_numpy(), frame()[["x", "z"]].to_numpy())
            model.fit()
            fit_constrained_wrap(model, ([[1, 1]], [0])).get_robustcov_results("HC0")
    """)
    result = pytester.runpytest(AUDIT)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["refused *This fit is constrained*"])


FIXTURES = """
    import unittest

    @pytest.fixture(scope="session")
    def shared(): return zero_weights()
    @pytest.fixture(scope="module")
    def through(shared): return 1
    @pytest.fixture(scope="module", params=[sound, aliased])
    def either(request): return request.param()
    @pytest.fixture
    def late():
        yield
        aliased()

    @pytest.mark.lmcheck(audit=False)
    def test_first_opts_out(shared): pass
    def test_uses(shared): pass
    def test_does_not_use(): sound()
    def test_indirect(through): pass
    def test_dynamic(request): request.getfixturevalue("shared")
    @pytest.mark.lmcheck(allow=["zero-weights"])
    def test_allows(shared): pass
    def test_either(either): pass
    def test_teardown(late): pass

    class TestOverride:
        @pytest.fixture
        def shared(self, shared): return 1
        def test_extends(self, shared): pass

    class TestReplace:
        @pytest.fixture
        def shared(self): return sound()
        def test_replaces(self, shared): pass

    class Case(unittest.TestCase):
        @classmethod
        def setUpClass(cls): perfect_fit()
        def test_one(self): pass
        def test_two(self): pass
"""


BASELINES = """
    @pytest.mark.parametrize("seed", range(4))
    def test_stored(lm_baseline, seed): lm_baseline.check(lmcheck.lm("y ~ x", frame(seed=seed)))
"""


@pytest.mark.parametrize("workers", [0, 2])
def test_a_run_with_fixtures_of_every_scope_is_the_same_under_xdist(project, pytester, workers):
    project(FIXTURES)
    project("FIT = formula_trap()\ndef test_imported(): pass", "test_module")
    project(BASELINES, "test_stored")
    run = pytester.runpytest_subprocess if workers else pytester.runpytest
    result = run(AUDIT, f"-n{workers}", "--lmcheck-update", "--lmcheck-report=out/evidence.json")
    assert failed(result) == [
        "Case::test_one",
        "Case::test_two",
        "TestOverride::test_extends",
        "test_dynamic",
        "test_either[aliased]",
        "test_imported",
        "test_indirect",
        "test_teardown",
        "test_uses",
    ]
    result.stdout.fnmatch_lines(["8 fits: 3 verified, 5 failed."])
    assert result.stdout.str().count("Wrote the baseline") == 4
    evidence = json.loads((pytester.path / "out" / "evidence.json").read_text())
    assert evidence["counts"] == {"verified": 7, "allowed": 0, "incomplete": 0, "refused": 0, "failed": 5}
    (shared,) = [entry for entry in evidence["entries"] if entry["codes"] == ["zero-weights"]]
    assert len(shared["tests"]) == 5
    assert Audit.from_json(json.dumps(shared["audit"])).errors[0].code == "zero-weights"


def test_a_test_keeps_its_own_failure_or_skip(project, pytester):
    project("""
        @pytest.fixture
        def skipping(): aliased(), pytest.skip()
        def test_fails(): zero_weights(); assert 1 == 2
        def test_skips(): aliased(), pytest.skip()
        def test_setup_skips(skipping): pass
        def test_after(): pass
    """)
    result = pytester.runpytest(AUDIT)
    result.assert_outcomes(failed=1, skipped=2, passed=1)
    result.stdout.fnmatch_lines(
        ["E *assert 1 == 2", "*Captured lmcheck call*", "*zero-weights*", "3 fits: 3 failed."]
    )


def test_many_wrong_fits_in_threads_give_a_short_failure(project, pytester):
    project("""
        from concurrent.futures import ThreadPoolExecutor
        def test_a():
            with ThreadPoolExecutor(3) as pool:
                list(pool.map(lambda _: zero_weights(), range(12)))
    """)
    result = pytester.runpytest(AUDIT, "-rN")
    result.stdout.fnmatch_lines(["lmcheck found 12 wrong fits*", "The other 9 *", "failed *(12 fits)"])
    assert result.stdout.str().count("The fit made at") == 3


def test_a_fault_in_the_audit_does_not_reach_the_test(project, pytester):
    project("""
        def test_a(monkeypatch):
            monkeypatch.setattr("lmcheck.testing.outcomes.audit", lambda *_: 1 / 0)
            sound()
    """)
    result = pytester.runpytest(AUDIT)
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["refused *The audit itself failed, with ZeroDivisionError*"])


def test_the_ini_tolerance_reaches_audits_and_assertions(project, pytester):
    project("""
        def test_audit(): low_precision()
        def test_assertion(): assert_verified(corrupted(sound(), "rsquared"))
        def test_argument_wins(): assert_verified(corrupted(sound(), "rsquared"), rtol=1e-6)
    """)
    pytester.runpytest(AUDIT).assert_outcomes(failed=3)
    pytester.makepyprojecttoml("[tool.pytest.ini_options]\nlmcheck_rtol = 0.1")
    assert failed(pytester.runpytest(AUDIT)) == ["test_argument_wins"]


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("-olmcheck_rtol=tight", "lmcheck_rtol must be"),
        ("-olmcheck_rtol=4", "lmcheck_rtol must be"),
        ("-olmcheck_rtol=nan", "lmcheck_rtol must be"),
        ("--lmcheck-report=out.pdf", ".html or .json"),
    ],
)
def test_bad_settings_stop_the_run_at_once(pytester, option, cause):
    result = pytester.runpytest(option)
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    assert cause in result.stderr.str()


def test_the_html_report_holds_assertions_and_keeps_names_as_text(project, pytester):
    project("""
        @pytest.mark.parametrize("_", ["<script>"])
        def test_a(_, monkeypatch, tmp_path):
            monkeypatch.chdir(tmp_path)
            sm.GLS(frame().y, frame().x).fit()
            assert_coefficient(sound(), "x", sign="negative")
    """)
    pytester.runpytest(AUDIT, "--lmcheck-report=out.html").stdout.fnmatch_lines(["Wrote the evidence*"])
    page = (pytester.path / "out.html").read_text()
    for text in (
        "assert_coefficient at test_it.py:10",
        "1 verified, 1 refused, 1 failed",
        "GLS",
        "&lt;script",
    ):
        assert text in page
    assert "<script" not in page


def test_a_report_that_cannot_be_written_fails_the_run(project, pytester):
    project("def test_a(): pass")
    result = pytester.runpytest("--lmcheck-report=test_it.py/out.json")
    result.stdout.fnmatch_lines(["The evidence was not written*"])
    assert result.ret == pytest.ExitCode.USAGE_ERROR


def test_tables_of_anova_lm_are_audited_however_it_was_imported(project, pytester):
    from statsmodels.stats import anova

    original = anova.anova_lm
    pytester.makeconftest("from statsmodels.stats.anova import anova_lm as early")
    project("""
        import statsmodels.formula.api as smf
        from conftest import early
        from support.reference import dataset
        data = dataset("seedlings")
        def fit(formula="height ~ feed * water"): return smf.ols(formula, data).fit()
        def test_right(): early(fit(), typ=2, robust="hc3"), sm.stats.anova_lm(fit("height ~ feed"), fit())
        def test_coding(): early(fit(), typ=3)
        def test_weights(): sm.stats.anova_lm(smf.wls("height ~ feed", data, weights=data.light).fit())
        @pytest.mark.lmcheck(allow="other-model")
        def test_allowed(): early(fit(), typ="III")
    """)
    result = pytester.runpytest(AUDIT)
    assert failed(result) == ["test_coding", "test_weights"]
    result.stdout.fnmatch_lines(
        ["*a wrong anova_lm table (other-model)*", "*table made at test_it.py:*", "5 anova_lm tables:*"]
    )
    assert anova.anova_lm is original


def test_a_table_of_lms_own_results_is_audited_too(project, pytester):
    project("""
        from support.reference import dataset
        def test_own():
            fit = lmcheck.lm("height ~ feed * water", dataset("seedlings"), weights="light")
            sm.stats.anova_lm(fit.results), sm.stats.anova_lm(fit.results, typ=2)
    """)
    pytester.runpytest(AUDIT).stdout.fnmatch_lines(["2 anova_lm tables: 2 verified."])


MEANT = """
    def test_sound(): sound()
    def test_aliased(): aliased()
    def test_perfect(): perfect_fit()
    @pytest.mark.lmcheck(allow="zero-weights")
    def test_marked(): zero_weights(), aliased()
    def test_trap(): formula_trap()
    def test_asserted(): assert_verified(aliased())
"""


@pytest.mark.parametrize("codes", ["aliased perfect-fit", "aliased, perfect-fit", "\n aliased\n perfect-fit"])
def test_the_ini_file_allows_codes_in_every_test_but_in_no_assertion(project, pytester, codes):
    project(MEANT)
    pytester.makeini(f"[pytest]\nlmcheck_allow = {codes}")
    result = pytester.runpytest(AUDIT)
    assert failed(result) == ["test_asserted", "test_trap"]
    result.stdout.fnmatch_lines(["7 fits: 1 verified, 4 allowed, 2 failed."])


def test_a_mistyped_code_in_the_ini_file_stops_the_run(pytester):
    pytester.makeini("[pytest]\nlmcheck_allow = aliassed")
    result = pytester.runpytest()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*lmcheck_allow*Did you mean 'aliased'*"])


@pytest.mark.parametrize("options", [[], [AUDIT]])
def test_wrong_fits_can_be_listed_without_failing(project, pytester, options):
    project(MEANT)
    result = pytester.runpytest("--lmcheck-warn", "-rfP", *options)
    assert failed(result) == ["test_asserted"]
    result.stdout.fnmatch_lines(["error [[]formula-trap[]]*", "7 fits: *", "Failed by code: aliased 3, *"])


def test_a_version_that_cannot_be_watched_is_named(pytester):
    modules = ["linearmodels.panel", "pyfixest.estimation", "sklearn.linear_model"]
    for package, module in (each.split(".") for each in modules):
        pytester.makepyfile(**{f"{package}/__init__": "__version__ = '0.1'", f"{package}/{module}": ""})
    pytester.makepyfile(test_it=f"def test_a(): import {', '.join(modules)}")
    result = pytester.runpytest_subprocess(AUDIT, "--lmcheck-report=fits.json", "test_it.py")
    result.assert_outcomes(passed=1)
    names = ["linearmodels 0.1", "pyfixest 0.1", "scikit-learn 0.1"]
    result.stdout.fnmatch_lines([f"Not audited: any fit of {name},*" for name in names])
    result.stdout.no_fnmatch_line("*fit was made*")
    assert json.loads((pytester.path / "fits.json").read_text("utf-8"))["unwatched"] == names


def test_linregress_is_audited_however_it_was_imported(project, pytester):
    pytester.makeconftest("from scipy.stats import linregress as early")
    project("""
        from conftest import early
        from scipy.stats import linregress, mstats
        d = frame()
        def test_sound(): early(d.x, d.y), linregress(x=d.x, y=d.y), mstats.linregress(d.x, d.y)
        def test_perfect(): early(d.x, 2 * d.x)
    """)
    result = pytester.runpytest(AUDIT)
    assert failed(result) == ["test_perfect"]
    result.stdout.fnmatch_lines(["4 fits: 3 verified, 1 failed."])

import pytest

from lmcheck.design import LmCall, describe_call, formula_columns, parse_call
from lmcheck.errors import FormulaError


def test_a_pasted_call():
    text = """lm(formula = log(y) ~ x +
        g, data = d[d$x > 0, ], subset = g != "a", weights = 1/x^2, na.action = na.exclude,
        contrasts = list(g = "contr.sum"), offset = z)"""
    assert parse_call(text) == LmCall(
        "lm", "log(y) ~ x + g", "d[d$x > 0, ]", 'g != "a"', "1/x^2", "z", {"g": '"contr.sum"'}
    )


def test_other_calls():
    assert parse_call("lm(y~x, d)") == LmCall("lm", "y ~ x", "d")
    assert parse_call('stats::lm(formula = as.formula("y ~ x"))').formula == "y ~ x"
    assert parse_call("lm(formula = f, data = .)").formula is None
    assert parse_call("glm(formula = y ~ x, family = binomial)").function == "glm"
    with pytest.raises(FormulaError, match="not a call"):
        parse_call("y ~ x")


def test_the_call_of_another_fit():
    assert describe_call("y~np.log(x)", weighted=True) == "lm(formula = y ~ np.log(x), weights = weights)"
    assert describe_call("y ~ {x @ z}", weighted=False) == "lm(formula = y ~ {x @ z})"


def test_the_columns_that_a_model_reads():
    columns = ["y", "a b", "g", "w", "s", "idle"]
    found = formula_columns(
        'log(y) ~ Q("a b") + relevel(factor(g), "u")', columns, weights="1/w", subset="s > 0"
    )
    assert (found.read, found.factors) == (("y", "a b", "g", "w", "s"), {"g"})
    assert [variable.sources for variable in found.predictors] == [("a b",), ("g",)]
    assert [variable.label for variable in formula_columns("y ~ . - w", columns[:4]).predictors] == [
        "`a b`",
        "g",
    ]

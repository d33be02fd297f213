"""Each sentence of ``interpret`` is read back, and held to predictions from a fit in plain NumPy.

A variable that a sentence does not mention is set at random, since the sentence then claims to hold anywhere.
"""

import re
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support.varied_models import CASES, NUMBER, PlainFit, residuals_of, rounds_to

import lmcheck

N = f"({NUMBER})"
LEVEL = r"\w+ = \w+"
SETTING = re.compile(
    r"(?:within (?P<within>[^,]+)|where (?P<zero>[^,]+)"
    r"|(?:averaged over the levels of (?P<averaged>\w+(?:(?:, | and )(?!with|mean|each|no|the|geo)\w+)*))?"
    r"(?: and )?(?:with (?P<held>[\w, ]+?) at (?:its mean|their means))?), "
)
STEP = r"each (?:additional (?:unit|[\d.,]+ units|standard deviation) of|doubling of|1% more) \w+"
EVIDENCE = re.compile(
    rf"(?:(?:Tukey-adjusted )?95% CI {N}%? to {N}%?; )?([a-z ]+) = {N}, "
    rf"(Tukey-adjusted )?95% CI \[{N}, {N}\], t\((\d+)\) = {N}, (Tukey-adjusted )?(p . [.\d]+)"
)
F_TEST = rf"(?:Type II )?(?:Wald )?F\((\d+), (\d+)\) = {N}, (p . [.\d]+)"
STATING_NO_NUMBER = re.compile(
    r"each association below|what was not detected|several columns are computed from x"
)


def names_in(listing):
    return re.split(", | and | or ", listing) if listing else []


def states_p(text, p):
    sign, shown = text.split()[1:]
    return {"<": p < float(shown), ">": p > float(shown), "=": rounds_to(p, shown)}[sign]


READERS = {}


def reads(pattern):
    """Mark the method that checks the sentences of this form."""
    return lambda method: READERS.setdefault(pattern, method)


class Reader:
    def __init__(self, plain):
        self.plain, self.design, self.data = plain, plain.design, plain.data
        self.anywhere = {name: [self.data[name].sample(random_state=len(name)).item()] for name in self.data}
        self.shown_pairs, self.expected_coefficients, self.interactions_shown = 0, 0, 0

    def read(self, sentence):
        text = self.with_setting(sentence[0].lower() + sentence[1:].removesuffix("."))
        for pattern, method in READERS.items():
            if found := re.fullmatch(pattern, text):
                return method(self, *found.groups())
        assert STATING_NO_NUMBER.match(text), "no reader for this sentence"

    def with_setting(self, text):
        self.grid = dict(self.anywhere)
        while found := SETTING.match(text):
            for level in names_in(found["within"]) + names_in(found["zero"]):
                self.grid |= self.level(level)
            self.grid |= {name: sorted(set(self.data[name])) for name in names_in(found["averaged"])}
            self.grid |= {name: [self.data[name].mean()] for name in names_in(found["held"])}
            text = text[found.end() :]
        return text

    def level(self, text):
        if text.startswith("every"):
            return {}
        name, _, value = text.removesuffix(" (outside the data)").split()
        column = self.data[name]
        if pd.api.types.is_numeric_dtype(column):
            assert text.endswith("data)") != (column.min() <= float(value) <= column.max())
            return {name: [float(value)]}
        return {name: [next(one for one in column if str(one) == value)]}

    def row(self, *changes):
        """The weights of the coefficients in the mean of the grid."""
        grid = self.grid | {name: values for change in changes for name, values in change.items()}
        frame = pd.DataFrame(product(*grid.values()), columns=list(grid))
        return self.design.encode(frame)[0].mean(axis=0)[self.plain.kept]

    def step(self, text):
        """The values after it and before it."""
        name = text.split()[-1]
        start = self.grid[name][0]
        if "doubling" in text or "1%" in text:
            return {name: [start * (2 if "doubling" in text else 1.01)]}, {name: [start]}
        size = text.split()[2].replace(",", "").replace("unit", "1")
        size = self.plain.fit.refit.keywords["data"][name].std() if size == "standard" else float(size)
        return {name: [start + size]}, {name: [start]}

    def ends(self, text):
        if text.startswith("each"):
            return self.step(text)
        if found := re.fullmatch(rf"({LEVEL}) \D+? ({LEVEL})", text):
            return self.level(found[1]), self.level(found[2])
        name = re.fullmatch(r"(?:\w+\()?(\w+)\)?", text)[1]  # a slope: one unit of the term
        start = self.grid[name][0]
        after = {"log": start * np.e, "log2": start * 2}.get(text.partition("(")[0], start + 1)
        return {name: [after]}, {name: [start]}

    def estimated(self, row):
        return row @ self.plain.estimate, np.sqrt(row @ self.plain.covariance @ row)

    def tukey(self, t, family):
        return stats.studentized_range.sf(abs(t) * np.sqrt(2), family, self.plain.df)

    def check(self, row, brackets, size=None, direction=None, family=2):
        """``size`` and ``direction`` are given for what is said to be detected."""
        low, high, called, value, tukey, lower, upper, df, t, _, p = EVIDENCE.fullmatch(brackets).groups()
        estimate, error = self.estimated(row)
        true_p = (
            self.tukey(estimate / error, family) if tukey else 2 * stats.t.sf(abs(estimate / error), int(df))
        )
        assert int(df) == self.plain.df
        assert rounds_to(estimate / error, t)
        assert states_p(p, true_p)
        assert (true_p < 0.05) == (direction is not None)
        assert direction in (None, ["lower", "higher"][int(estimate > 0)])
        critical = stats.t.ppf(0.975, int(df))
        if tukey:
            critical = CRITICAL_RANGES[family, int(df)]
        limits = estimate + critical * error * np.array([0, -1, 1])
        if size:
            sizes = np.abs(100 * np.expm1(limits) if size.endswith("%") else limits)
            assert rounds_to(sizes[0], size.removesuffix("%"))
            assert not low or all(map(rounds_to, sorted(sizes[1:]), (low, high)))
        if called == "b":
            (column,) = np.flatnonzero(np.abs(row) > 1e-9)
            limits /= row[column]
        elif called == "slope":
            limits /= self.per_unit(row)
        assert all(map(rounds_to, limits, (value, lower, upper)))
        self.shown_pairs += called in ("difference", "difference in logs") and direction is not None
        self.expected_coefficients -= called == "b"

    def per_unit(self, row):
        """How far the variable itself moved, which is its own term's column."""
        return row[np.flatnonzero(np.abs(row) > 1e-9)[0]]

    def response(self, geometric, said):
        name = self.design.response_name + " less the offset" * (self.design.offset is not None)
        assert (f"log({said})" if geometric else said) == name

    @reads(rf"(geometric )?mean (.+) was (\S+) (higher|lower) for ({LEVEL} than .+?) \((.+)\)")
    def read_difference(self, geometric, response, size, direction, pair, brackets):
        self.response(geometric, response)
        first, second = self.ends(pair)
        assert str(next(iter(first.values()))) > str(next(iter(second.values()))) or "reference" in pair
        family = self.data[next(iter(first))].nunique()
        self.check(self.row(first) - self.row(second), brackets, size, direction, family)

    @reads(rf"({STEP}) was associated with a (geometric )?mean (.+) that was (\S+) (higher|lower) \((.+)\)")
    def read_slope(self, step, geometric, response, size, direction, brackets):
        self.response(geometric, response)
        after, before = self.step(step)
        self.check(self.row(after) - self.row(before), brackets, size, direction)

    @reads(r"no (?:association|difference) was detected for ((?!.*F\().+)")
    def read_undetected(self, items):
        for subject, brackets in re.findall(r"(?:^|, | or )(.+?) \((.+?p . [.\d]+)\)", items):
            after, before = self.ends(subject)
            assert str(next(iter(after.values()))) > str(next(iter(before.values()))) or "=" not in subject
            self.check(self.row(after) - self.row(before), brackets)

    @reads(
        r"the (?:slope of .+ on (\S+)|difference in mean .+?, (.+),) \D*?(?:(\d\S*)"
        r" (higher|lower) )?(?:for|with) (.+?) \((.+)\)"
    )
    def read_interaction(self, slope, gap, size, direction, change, brackets):
        (high, low), (after, before) = self.ends(slope or gap), self.ends(change)
        row = self.row(high, after) - self.row(low, after) - self.row(high, before) + self.row(low, before)
        self.check(row, brackets, size, direction)
        self.interactions_shown += 1

    @reads(
        r"the (?:coefficient of (.+?)|(\w+) trend over the levels of o)(, which .+,)? (?:was"
        r" (\w+)|did not .+ zero) \((.+)\)"
    )
    def read_coefficient(self, name, trend, aliased, sign, brackets):
        column = self.design.names.index(name or f"o.{trend[0].upper()}")
        others = [j for j in range(len(self.design.names)) if j != column]
        assert bool(aliased) == (self.plain.rank(others) == self.plain.rank(self.plain.kept))
        direction = {"positive": "higher", "negative": "lower"}.get(sign)
        self.check(np.equal(self.plain.kept, column) * 1.0, brackets, None, direction)

    @reads(r"(?:marginal )?(geometric )?means of ([^,]+?)(?:, (.+,))? (were|ranged from) (.+)")
    def read_means(self, geometric, response, setting, verb, items):
        self.response(geometric, response)
        assert not self.with_setting(f"{setting} " if setting else "")
        shown = re.findall(rf"{N} for ({LEVEL}) \(95% CI \[{N}, {N}\]\)", items)
        name = shown[0][1].split()[0]
        ordered = sorted(set(self.data[name]), key=lambda one: self.estimated(self.row({name: [one]}))[0])
        levels = [self.level(level)[name][0] for _, level, _, _ in shown]
        assert levels == (sorted(ordered) if verb == "were" else [ordered[0], ordered[-1]])
        for mean, level, low, high in shown:
            self.mean(self.row(self.level(level)), (mean, low, high), geometric)
        self.shown_pairs = 0

    @reads(rf"mean y(?: for ({LEVEL}))? was estimated at {N} \(95% CI \[{N}, {N}\]\)")
    def read_mean(self, level, *numbers):
        self.mean(self.row(self.level(level) if level else {}), numbers)
        self.shown_pairs = 0

    def mean(self, row, shown, geometric=False):
        estimate, error = self.estimated(row)
        limits = estimate + stats.t.ppf(0.975, self.plain.df) * error * np.array([0, -1, 1])
        assert all(map(rounds_to, np.exp(limits) if geometric else limits, shown))

    def pairs(self, name, within):
        """Whether each differs. The variables that interact with it are as the sentences before had them."""
        crossed = {v for term in self.design.terms if name in term.split(":") for v in term.split(":")}
        for other in crossed - {name}:
            column = self.data[other]
            self.grid[other] = sorted(set(column)) if column.nunique() < 12 else [column.mean()]
        levels, found = sorted(set(self.data[name])), []
        for cell in product(*(self.grid[by] for by in names_in(within))):
            at = {by: [value] for by, value in zip(names_in(within), cell, strict=True)}
            for first, second in combinations([self.row(at, {name: [one]}) for one in levels], 2):
                estimate, error = self.estimated(first - second)
                found.append(abs(estimate / error) > CRITICAL_RANGES[len(levels), self.plain.df])
        return found

    @reads(r"no (other )?pair of levels of (\w+)(?: within a level of ([\w ]+?))? differed detectably.*")
    def read_no_more_pairs(self, other, name, within):
        assert sum(self.pairs(name, within)) == self.shown_pairs
        assert bool(other) == bool(self.shown_pairs)

    @reads(
        r"those are the clearest: (\d+) of the (\d+) pairs of levels of (\w+)(?: within a"
        r" level of (.+))? differed"
    )
    def read_count_of_pairs(self, count, total, name, within):
        pairs = self.pairs(name, within)
        assert (int(count), int(total)) == (sum(pairs), len(pairs))

    @reads(
        r"(?:with no correction for their number, )?(\w+) of the (\d+) coefficients of (\S+)"
        r" differed \D+(\d*)"
    )
    def read_count_of_coefficients(self, count, total, term, shown):
        places = np.isin(self.plain.kept, self.design.terms[term])
        t = (self.plain.estimate / np.sqrt(self.plain.covariance.diagonal()))[places]
        detected = sum(np.abs(t) > stats.t.ppf(0.975, self.plain.df))
        assert (count, int(total)) == (str(detected or "none"), len(t))
        self.expected_coefficients = int(shown or detected)

    def wald(self, columns):
        places = np.flatnonzero(np.isin(self.plain.kept, columns))
        estimate = self.plain.estimate[places]
        return estimate @ np.linalg.solve(self.plain.covariance[np.ix_(places, places)], estimate)

    def f_test(self, columns, above, df, df_error, f, p):
        """That the columns add nothing to the model that lacks those ``above`` them."""
        plain = self.plain
        larger = [j for j in range(len(self.design.names)) if j not in above]
        smaller = [j for j in larger if j not in columns]
        assert (int(df), int(df_error)) == (plain.rank(larger) - plain.rank(smaller), plain.df)
        gain = (plain.residual_ss(smaller) - plain.residual_ss(larger)) / plain.sigma**2
        if "cov_type" in plain.options:
            gain = self.wald(columns + above) - self.wald(above)
        true_p = stats.f.sf(gain / int(df), int(df), plain.df)
        assert rounds_to(gain / int(df), f)
        assert states_p(p, true_p)
        return true_p < 0.05

    @reads(
        r"(an|no) (?:interaction of (.+) was detected|\D*? was detected for (\S+)(?: as a"
        rf" whole)?) \({F_TEST}\).*"
    )
    def read_term_test(self, article, crossed, alone, *test):
        said = {re.sub(r".*\((\w).*", r"\1", one) for one in re.split(", | and |:", crossed or alone)}
        columns, above = [], []
        for own in self.design.terms.values():
            read = {source for part in self.design.columns[own[0]].parts for source in part.variable.sources}
            columns += own if read == said else []
            above += own if read > said else []
        assert self.f_test(columns, above, *test) == (article == "an")
        self.shown_pairs = self.interactions_shown = 0

    @reads(r"a (weighted)?.+ regression of .+ was fitted to (\d+) observations \((.+)\)")
    def read_model(self, weighted, count, left_out):
        assert (bool(weighted), int(count)) == ("weights" in self.plain.options, self.plain.n)
        assert left_out.startswith("1 more had missing values")
        assert self.plain.n + sum(map(int, re.findall(r"\d+", left_out))) == 108

    @reads(r"standard errors are .+-robust \((.+)\)")
    def read_errors(self, kind):
        assert kind == (f"{self.plain.df + 1} clusters" if self.plain.is_clustered else "HC1")

    @reads(
        rf".*the model accounted for {N}% of .+?( about zero)? \(\D*R² = {N}, adjusted R² ="
        rf" {N}(?:, {F_TEST})?\)"
    )
    def read_fit(self, percent, about_zero, r_squared, adjusted, *test):
        plain, centred = self.plain, not about_zero
        assert centred == bool(self.design.intercept or self.design.absorbed)
        total = np.sum((residuals_of(plain.y, plain.roots[:, None]) if centred else plain.y) ** 2)
        share = 1 - plain.residual_ss(plain.kept) / total
        assert all(map(rounds_to, (100 * share, share), (percent, r_squared)))
        assert rounds_to(1 - (1 - share) * (plain.n - centred) / plain.df_residual, adjusted)
        self.overall(test)

    @reads(
        rf"the predictors accounted for {N}% of what the fixed effects left \(within R² ="
        rf" {N}(?:, {F_TEST})?\)"
    )
    def read_within_fit(self, percent, r_squared, *test):
        share = 1 - self.plain.residual_ss(self.plain.kept) / self.plain.residual_ss([])
        assert all(map(rounds_to, (100 * share, share), (percent, r_squared)))
        self.overall(test)

    def overall(self, test):
        columns = [j for own in self.design.terms.values() for j in own]
        self.is_detected = test[0] and self.f_test(columns, [], *test)

    @reads(r"taken together, the terms showed no detectable association with the response")
    def read_nothing_detected(self):
        assert not self.is_detected

    @reads(r"together they did show an association, which the data cannot assign to any one")
    def read_only_together(self):
        t = self.plain.estimate / np.sqrt(self.plain.covariance.diagonal())
        assert self.is_detected
        assert np.abs(t[self.design.intercept :]).max() < stats.t.ppf(0.975, self.plain.df)

    @reads(r"those (\d+) comparisons have no correction for their number")
    def read_uncorrected(self, count):
        assert int(count) == self.interactions_shown
        self.interactions_shown = 0

    @reads(r"the model has no term for (.+) alone, so this one may stand in for that too")
    def read_missing_margin(self, names):
        assert set(names_in(names)) == set(self.design.variables) - set(self.design.terms)

    @reads(r"no coefficient could be estimated for (.+), which the data cannot separate from .+")
    def read_aliased(self, names):
        assert names_in(names) == [
            name for j, name in enumerate(self.design.names) if j not in self.plain.kept
        ]


class CriticalRanges(dict):
    def __missing__(self, key):
        self[key] = stats.studentized_range.ppf(0.95, *key) / np.sqrt(2)
        return self[key]


CRITICAL_RANGES = CriticalRanges()


def read(plain, text):
    reader = Reader(plain)
    for paragraph in text.split("\n\n"):
        reader.expected_coefficients = 0
        sentences = re.split(r"(?<=\.) (?=[A-Z])", paragraph)
        for sentence in sentences:
            try:
                reader.read(sentence)
            except AssertionError as error:
                raise AssertionError(f"{sentence}\n{error}") from error
        assert "coefficients of" not in paragraph or reader.expected_coefficients == 0


@pytest.mark.parametrize(("formula", "kind"), CASES)
def test_every_sentence_is_true(formula, kind):
    plain = PlainFit.of(formula, kind)
    read(plain, str(lmcheck.interpret(plain.fit)))


def test_predictors_that_count_only_together_are_not_all_dismissed():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.normal(size=40), "e": rng.normal(size=40)})
    data = data.assign(z=data.x + rng.normal(0, 0.02, 40), y=data.x + data.e)
    for formula, is_said in (("y ~ x + z", True), ("e ~ x + z", False), ("y ~ x", False)):
        assert ("Together they did" in str(lmcheck.interpret(lmcheck.lm(formula, data)))) == is_said


def test_any_wrong_number_or_direction_would_be_caught():
    plain = PlainFit.of("y ~ d * p", "clustered")
    text = str(lmcheck.interpret(plain.fit))
    changes = [(found, f"{float(found[0]) + 0.3:.2f}") for found in re.finditer(r"\d+\.\d\d+", text)]
    changes += [(found, "lower" if found[1] else "higher") for found in re.finditer("(higher)|lower", text)]
    assert len(changes) >= 30
    for found, wrong in changes:
        with pytest.raises(AssertionError):
            read(plain, text[: found.start()] + wrong + text[found.end() :])

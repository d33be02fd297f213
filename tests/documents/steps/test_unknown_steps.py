"""What R's code cannot be followed in spoils only what it touches, and is never run."""

import builtins
import contextlib
import io
import random
import socket
import warnings

import pytest
from support.r_pipelines import IDIOMS, Followed

import lmcheck
from lmcheck.documents.steps.replay import combining, interpreter
from lmcheck.errors import InputError

DATA = "x,y\n1,2\n2,1\n3,5\n4,4\n5,8\n6,-99\n"
# By hand, for the first five rows: the slope is Sxy / Sxx = 15 / 10, and the intercept 4 - 1.5 * 3.
FIT = """> lm(y ~ x, data = d)

Call:
lm(formula = y ~ x, data = d)

Coefficients:
(Intercept)            x
       -0.5          1.5

"""
LOAD, RIGHT, WRONG = '> d <- read.csv("w.csv")\n', "> d <- d[d$x < 6, ]\n", "> d <- d[d$x < 5, ]\n"


@pytest.fixture
def verify(tmp_path):
    (tmp_path / "w.csv").write_text(DATA)
    return lambda log, *others: lmcheck.verify(log, [tmp_path / "w.csv", *others])


def test_steps_that_are_followed_confirm_and_convict(verify):
    audit = verify(LOAD + RIGHT + FIT)
    assert audit.ok
    assert list(audit.steps) == ['line 1: d <- read.csv("w.csv")', "line 2: d <- d[d$x < 6, ]"]
    assert verify(LOAD + WRONG + FIT).status == "failed"


@pytest.mark.parametrize(
    "step",
    [
        "d <- tidy_up(d)",
        "d$y <- d$y + rnorm(4)",
        "d <- d[sample(nrow(d)), ]",
        "source('more.R')",
        "while (TRUE) d$y <- d$y + 0",
        "for (i in 1:1e9) d$y <- d$y + 0",
        "if (interactive()) d$y <- d$y + 0",
        "d$y <- d$y + + ] 1",
        "d <- d[d$x %not in% 9, ]",
    ],
)
def test_an_unknown_step_never_convicts_and_is_quoted(verify, step):
    audit = verify(f"{LOAD}{WRONG}> {step}\n{FIT}")
    assert audit.status == "incomplete"
    assert "line 3" in str(audit)


@pytest.mark.parametrize(
    "code",
    [
        "b <- 0; while (TRUE) b <- coef(lm(z ~ k, d))[2]; r <- d; r$id <- b",
        "m <- lm(z ~ k, d); b <- 0; if (interactive()) b <- sigma(m); r <- d; r$id <- b",
        "parts <- list(d); if (interactive()) parts <- list(d[1:2, ]); r <- parts[[1]]",
        "m <- lm(z ~ k, d); r <- d; r$id <- predict(m, d[10:1, ])",
        "m <- lm(z ~ k, d); r <- d; r$id <- rstandard(m, type = 'predictive')",
        "r <- d %>% rowwise() %>% filter(max(x, z) > 3)",
    ],
)
def test_doubt_goes_with_a_value_of_any_kind(code, tmp_path):
    assert not Followed(code, tmp_path).is_certain("id")


def test_a_model_passes_after_an_unknown_step_if_it_is_reproduced(verify):
    assert verify(f"{LOAD}{RIGHT}> d <- tidy_up(d)\n{FIT}").ok


def test_dummies_of_a_package_are_a_guess(tmp_path):
    followed = Followed('r <- dummy_cols(d, select_columns = "g")', tmp_path)
    assert followed.value("g_b").values.tolist() == [0, 1, 0, 0, 1, 0, 0, 1, 0, 1]
    assert not followed.is_certain("g_b")


def test_an_unknown_step_on_another_column_leaves_the_model_certain(verify):
    assert verify(f"{LOAD}{WRONG}> d$z <- rnorm(4)\n{FIT}").status == "failed"


@pytest.mark.parametrize(
    ("shown", "status"), [("nrow(d)\n[1] 4", "failed"), ("dim(d)\n[1] 5 2", "incomplete")]
)
def test_a_printed_size_confirms_the_data_or_shows_where_they_part(verify, shown, status):
    audit = verify(f"{LOAD}{WRONG}> {shown}\n{FIT}")
    assert audit.status == status
    assert ("shows 5 rows, and these data give 4" in " ".join(str(audit).split())) == (status == "incomplete")


def test_the_words_for_missing_that_the_log_names_apply(verify):
    assert verify('> d <- read.csv("w.csv", na.strings = "-99")\n' + FIT).ok
    assert verify(LOAD + FIT).status == "failed"


def test_the_sheet_that_the_log_names_is_read(tmp_path):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    rows = [["x", "y"], *([float(cell) for cell in line.split(",")] for line in DATA.split()[1:])]
    for sheet, kept in ((book.active, rows), (book.create_sheet("clean"), rows[:-1])):
        for row in kept:
            sheet.append(row)
    book.save(path := tmp_path / "w.xlsx")
    assert lmcheck.verify('> d <- read_excel("w.xlsx", sheet = "clean")\n' + FIT, path).ok
    assert lmcheck.verify('> d <- read_excel("w.xlsx")\n' + FIT, path).status == "failed"


def test_a_damaged_file_stops_only_its_own_models(verify, tmp_path):
    (tmp_path / "bad.dta").write_text("damaged")
    audit = verify(f'> d <- read_dta("bad.dta")\n{FIT}{LOAD}{RIGHT}{FIT}', tmp_path / "bad.dta")
    assert [part.status for part in audit.parts] == ["incomplete", "ok"]


def test_no_code_is_run_and_nothing_is_opened_that_was_not_given(verify, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.csv").write_text(DATA.removesuffix("6,-99\n"))
    mark, opened, real_open = tmp_path / "mark", [], io.open

    def watched(file, *rest, **settings):
        opened.append(str(file))
        return real_open(file, *rest, **settings)

    monkeypatch.setattr(io, "open", watched)
    monkeypatch.setattr(builtins, "open", watched)
    monkeypatch.setattr(socket, "socket", lambda *_, **__: pytest.fail("a socket was made"))
    log = (
        f'> system("touch {mark}")\n> file.create("{mark}")\n> source("{secret}")\n'
        f'> d <- read.csv("https://example.invalid/a.csv")\n{FIT}> d <- read.csv("{secret}")\n{FIT}'
    )
    assert [part.status for part in verify(log).parts] == ["incomplete"] * 2
    assert str(tmp_path / "w.csv") in opened
    assert str(secret) not in opened
    assert not mark.exists()


def test_trial_refits_warn_of_nothing(verify):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert verify(LOAD + FIT.replace("y ~ x", "log(y) ~ x")).status == "failed"


@pytest.mark.parametrize(
    ("module", "limit", "code"),
    [
        (combining, "MAX_ROWS", "r <- left_join(d, d, by = 'g')"),
        (combining, "MAX_ROWS", "r <- rbind(d, d, d)"),
        (interpreter, "MAX_CELLS", "r <- d; for (i in 1:5) r$id <- r$id + 1"),
    ],
)
def test_past_a_limit_a_step_is_not_followed(module, limit, code, tmp_path, monkeypatch):
    name = "id.x" if "join" in code else "id"
    assert Followed(code, tmp_path).is_certain(name)
    monkeypatch.setattr(module, limit, 25)
    assert not Followed(code, tmp_path).is_certain(name)


@pytest.mark.parametrize(
    "code",
    [
        "f <- function(v) f(v) + f(v); r <- d; r$id <- f(r$id)",
        "r <- d; for (i in 1:201) r$id <- r$id + 1",
        "r <- d; r$id <- " + "(" * 5000 + "1" + ")" * 5000,
        "r <- d; r$id <- sum(rep(1, 1e12))",
        "b <- coef(lm(z ~ k, d)); for (i in 1:99) b <- list(b + b, b); r <- d; r$id <- b",
    ],
    ids=["recursion", "turns", "depth", "length", "doubling"],
)
def test_code_without_bounds_ends_in_doubt(code, tmp_path):
    assert not Followed(code.replace("; r$", "\nr$"), tmp_path).is_certain("id")


def test_only_the_columns_that_are_needed_are_worked_out_and_once(tmp_path, monkeypatch):
    followed, worked = Followed("r <- d; r$a <- r$x + 1; r$b <- r$y + 1; r <- r[r$k > 1, ]", tmp_path), []
    along = interpreter.StepEvaluator.along
    monkeypatch.setattr(interpreter.StepEvaluator, "along", lambda *given: worked.append(1) or along(*given))
    assert followed.value("a").values[0] == followed.value("a").values[0] == -0.25
    assert len(worked) == 1


def test_damaged_code_raises_nothing_but_an_input_error(tmp_path):
    draw, followed = random.Random(1), 0
    for code in IDIOMS * 2:
        words = code.split(" ")
        words[draw.randrange(2, len(words))] = draw.choice(["", "NULL,", "e,", "1)", "c(),", "'q',", "x ="])
        result = Followed("r <- d\n" + " ".join(words), tmp_path)
        if isinstance(result.step, interpreter.Step):
            with contextlib.suppress(InputError):
                followed += min(map(result.is_certain, result.replay.names(result.step)), default=0)
    assert 0 < followed < 2 * len(IDIOMS)

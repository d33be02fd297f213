"""An error holds its row and its options as fields, and offers the remedy that fits."""

import io
import pickle

import pytest

from lmcheck import read_data
from lmcheck.errors import InputError, Option
from lmcheck.reconciler.recovery.recoding import as_read_csv_names

AGES = "g,age\n" + "".join(f"a,{20 + k}\n" for k in range(60))


def error_in(text):
    with pytest.raises(InputError) as caught:
        read_data(io.StringIO(text))
    return caught.value


def test_only_options_take_a_prefix():
    error = pickle.loads(pickle.dumps(error_in(AGES + "b,no --sheet\nb,30\n")))
    assert error.row == 62
    assert error.options == [Option("missing", "'age=no --sheet'"), Option("text", "age")]
    assert "'no --sheet' is not a number" in error.spelled("other-")
    assert "pass --other-missing 'age=no --sheet'" in error.spelled("other-")


def test_an_error_with_no_option_says_nothing_of_keywords():
    with pytest.raises(InputError, match=r"^data has no column ' --x'\. It has 'g', 'age'\.$"):
        read_data(io.StringIO(AGES), [" --x"])


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["89 OR OLDER"] * 2, ["missing", "unit", "text"]),
        (["89 OR OLDER", "17 OR YOUNGER"], ["missing", "missing", "text"]),
        (["30 years", "31 years"], ["unit", "text"]),
    ],
)
def test_a_top_code_may_be_made_missing_and_a_unit_may_not(cells, options):
    error = error_in(AGES + "".join(f"b,{cell}\n" for cell in cells))
    assert [option.name for option in error.options] == options


@pytest.mark.parametrize(
    ("columns", "text", "renamed"),
    [
        (["age "], "y ~ age.", {"age ": "age."}),
        (["age "], "y ~ age", {"age ": "age"}),
        (["age"], "y ~ age. + x", {"age": "age."}),  # read_data has stripped it
        (["net pay"], "net.pay. ~ x", {"net pay": "net.pay."}),
        (["age"], "y ~ X.age", {"age": "X.age"}),
        (["age", "age group"], "y ~ age.group", {"age group": "age.group"}),
        (["age", "age."], "y ~ age.", {}),
        (["age"], "y ~ age + age.", {}),
    ],
)
def test_rs_name_for_a_heading_with_a_space_at_its_end(columns, text, renamed):
    assert as_read_csv_names(columns, text) == renamed

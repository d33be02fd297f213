import numpy as np
import pandas as pd
import pytest
from support.reference import dataset

import lmcheck

LEVELS = [
    "a",
    "<script>alert(1)</script>",
    "$x^2$ & 50%_#~",
    r"\end{alltt}\input{x}",
    "[é](ß) | *α* ``` --",
    "Жук 中文",
    "two\nlines\x00",
]


@pytest.fixture(scope="session")
def cars():
    return dataset("mtcars").set_index("model")


@pytest.fixture(scope="session")
def small(cars):
    return lmcheck.lm("mpg ~ wt + hp", cars)


@pytest.fixture(scope="session")
def worked():
    return lmcheck.lm("y ~ X1 + X2 + X3 + X4", dataset("my_df"))


@pytest.fixture(scope="session")
def awkward():
    """Names that are markup in one format or another."""
    rng = np.random.default_rng(1)
    data = pd.DataFrame(
        {
            "cost $_$": rng.normal(size=42),
            "a<b & {c}_%": rng.normal(size=42),
            "g": pd.Categorical(LEVELS * 6, LEVELS),
        },
        index=[f"$\\row{number}$" for number in range(42)],
    )
    return lmcheck.lm("`cost $_$` ~ `a<b & {c}_%` + g", data)


@pytest.fixture(scope="session")
def wide():
    rng = np.random.default_rng(2)
    names = [f"a_rather_long_predictor_{number}" for number in range(60)]
    data = pd.DataFrame(rng.normal(size=(200, 60)), columns=names)
    return lmcheck.lm("y ~ .", data.assign(y=data[names[:5]].sum(axis=1) + rng.normal(size=200)))

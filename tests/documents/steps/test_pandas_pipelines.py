"""The steps that are read from pandas code give, cell for cell, what pandas gives when it runs that code."""

import random
import warnings

import numpy as np
import pandas as pd
import pytest

from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.python import parse
from lmcheck.documents.steps.replay import Replay, Source
from lmcheck.documents.steps.replay.frames import frame_of, needed
from lmcheck.documents.steps.replay.states import doubts_in, trail
from lmcheck.documents.steps.session import Session

OPENING = "import numpy as np\nimport pandas as pd\ndf = pd.read_csv(PATH)\n"
# In each, X and Y are columns of numbers, NEW is a new name, and a semicolon ends a line.
STEPS = """
df['NEW'] = np.log(df['X'].abs() + 1) * df.Y
df['NEW'] = df.X ** 2 / 100 - df.Y // 3 + df.X % 4
df['NEW'] = df.big * df.big
df['NEW'] = (df.X - df.X.mean()) / df.X.std()
df['NEW'] = (df.X - np.mean(df.X)) / np.std(df.X) + df.Y.quantile(0.3)
df['NEW'] = np.where(df.X > df.Y, df.X, -1)
df['NEW'] = np.select([df.X > 6, df.X > 3], [2, 1], default=0)
df['NEW'] = ((df.X > 4) & ~(df.Y <= 2) | (df.g != 'b')).astype(int)
df['NEW'] = df.g.map({'a': 1, 'b': 5})
df['NEW'] = df.h.replace({'yes': 1, 'no': 0}).astype(float)
df['NEW'] = df.X.apply(lambda v: 1 if v > 4 else 0 if v > 2 else -v)
df['NEW'] = df.apply(lambda row: row['X'] + row.Y if row.h == 'yes' else 0, axis=1)
df['NEW'] = [2 if v in ('a', 'C') else 3 for v in df.g]
def band(v):; if v < 3: return 0; elif v < 6: return 1; return 2;df['NEW'] = df.X.apply(band)
df['NEW'] = df.groupby('id')['X'].transform('mean')
df['NEW'] = df.groupby(['g', 'h']).X.transform(lambda v: v - v.median())
df['NEW'] = df.groupby('id').X.shift(1)
df['NEW'] = df.groupby('g').X.diff()
df['NEW'] = df.groupby('id').cumcount() + df.groupby('id').X.cumsum()
df['NEW'] = df.X.shift(-2) + df.Y.diff() + df.X.rolling(3).mean()
df['NEW'] = df.X.clip(2, 6).round(1) + df.Y.rank()
df['NEW'] = df.X.where(df.Y > 3, 0) + df.Y.mask(df.X > 5)
df['NEW'] = df[['u', 'm']].mean(axis=1) + df[['v', 'm']].max(axis=1) + df[['v', 'm']].sum(axis=1)
df['NEW'] = df.g.astype('category').cat.codes
df['NEW'] = pd.cut(df.X, [-100, 2, 5, 100], labels=False)
df['NEW'] = df.g.str.upper().str.contains('C', na=False) * 1.0
df['NEW'] = df.price.str.replace('$', '', regex=False).astype(float)
df['NEW'] = pd.to_numeric(df.price.str.replace(r'[^0-9.]', '', regex=True))
df['NEW'] = pd.to_datetime(df.day).dt.month
df['NEW'] = df[df.X > 3].Y
df['NEW'] = df.X.values[::-1]
df['NEW'] = np.arange(len(df))
df = df.assign(NEW=lambda d: d.X * 2, m=df.m.ffill())
df.insert(1, 'NEW', df.eval('X + 2 * Y'))
df.loc[df.X > 5, 'NEW'] = df.Y
df.loc[df.m.isna(), 'm'] = 0
df.iloc[2, df.columns.tolist().index('u')] = 9.5
df['u'] += 1
df[['u', 'v']] = np.sqrt(df[['v', 'u']].abs())
df[['u', 'v']] = (df[['u', 'v']] - df[['u', 'v']].min()) / df[['u', 'v']].std()
df['m'] = df.m.fillna(df.m.median())
df['g'] = df.g.fillna(df.g.mode()[0])
df = df.fillna({'m': -1})
for c in ['u', 'v']:;    df[f'{c}_NEW'] = df[c] * 2
other = df;other['NEW'] = 1.5;copy = df.copy();copy['u'] = 0
def add(d, k=2):;    d['NEW'] = d.X * k;add(df)
df = df[df.X != 3]
df = df[df.u.between(1, 8) & df.g.isin(['a', 'b'])]
limit = 8.5;df = df.query('0.5 < u < @limit & g != "C" | h in ["yes"]')
df = df.dropna(subset=['m'])
df.dropna(subset=['m', 'g'], how='all', inplace=True)
df = df.iloc[2:-1]
df = df.head(70).tail(65)
df = df.drop(df[df.u > 8].index)
df = df.drop(df.index[[0, 3]])
df = df.drop_duplicates(['id', 'g', 'h'], keep='last')
df = df.sort_values(['g', 'X'], ascending=[False, True])
df.reset_index(drop=True, inplace=True)
df = df.set_index(['id', 'h']).reset_index()
df = df.rename(columns={'big': 'huge'}).rename(columns={'huge': 'big'})
df = df.loc[:, df.columns != 'spare']
df = pd.concat([df, pd.get_dummies(df.g, prefix='NEW', drop_first=True)], axis=1)
df['NEW'] = df.id % 3;df = pd.get_dummies(df, columns=['NEW'], dtype=float)
df = pd.concat([df[df.u > 4], df[df.u <= 4]], ignore_index=True)
df = df.merge(df.groupby('id', as_index=False).agg(NEW=('X', 'sum')), on='id', how='left')
df = df.join(df[df.u > 2].X.rename('NEW'))
""".strip().split("\n")


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    rng, n = np.random.default_rng(0), 120
    frame = pd.DataFrame(
        {
            "id": rng.integers(0, 15, n),
            "u": rng.uniform(0, 9, n).round(2),
            "v": rng.integers(0, 9, n),
            "m": np.where(rng.random(n) < 0.15, np.nan, rng.normal(4, 2, n).round(2)),
            "big": rng.integers(50_000, 90_000, n),
            "g": rng.choice(["a", "b", "C", None], n, p=[0.3, 0.3, 0.3, 0.1]),
            "h": rng.choice(["yes", "no"], n),
            "price": [f"${value:.2f}" for value in rng.uniform(1, 99, n)],
            "day": pd.date_range("2020-01-01", periods=n, freq="5D"),
            "spare": 1,
        }
    )
    path = tmp_path_factory.mktemp("pandas") / "d.csv"
    frame.to_csv(path, index=False)
    return path


def compare(code, path, *, in_doubt=False):
    code = OPENING.replace("PATH", repr(str(path))) + code
    scope = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(code, scope)
    expected, replay = scope["df"], Replay([Source(path, "d")])
    session = Session(
        "Python", parse, [Statement("Python", f"{code}\nsmf.ols('u ~ 1', df).fit()", 1)], replay
    )
    state = replay.state(session.frames_fitted(session.now)[0])
    assert bool(doubts := doubts_in(trail(needed(state, state.columns)))) == in_doubt, (code, doubts)
    found = frame_of(state, state.columns)
    assert list(found) == list(map(str, expected)), code
    for name, column in expected.items():
        if column.dtype.kind in "biuf":
            ours = found[str(name)].to_numpy(float, na_value=np.nan)
            np.testing.assert_allclose(
                ours, column.astype(float), rtol=1e-9, atol=1e-9, err_msg=f"{name}: {code}"
            )
        else:
            ours, theirs = (each.astype(object).fillna("").tolist() for each in (found[name], column))
            assert ours == theirs, code


def written(step, rng, count):
    x, y = rng.sample(["u", "v", "m"], 2)
    return step.replace(";", "\n").replace("NEW", f"n{count}").replace("X", x).replace("Y", y)


@pytest.mark.parametrize("step", STEPS)
def test_each_step_agrees_with_pandas(step, path):
    compare(written(step, random.Random(step), 0), path)


@pytest.mark.parametrize("seed", range(40))
def test_random_pipelines_agree_with_pandas(seed, path):
    rng = random.Random(seed)
    compare("\n".join(written(step, rng, count) for count, step in enumerate(rng.sample(STEPS, 6))), path)


@pytest.mark.parametrize(
    "code",
    [
        "df = df.sample(frac=0.6, random_state=4)",
        "df = df.sample(30, random_state=1).sort_index()",
        "np.random.seed(3)\ndf['a'] = np.random.normal(2, 3, len(df))\ndf['b'] = np.random.rand(120)",
        "rng = np.random.default_rng(5)\ndf['a'] = rng.uniform(1, 4, size=120) + rng.normal(size=120)",
    ],
)
def test_seeded_draws_agree_and_stay_in_doubt(code, path):
    compare(code, path, in_doubt=True)


@pytest.mark.parametrize("sizes", ["", "test_size=0.33,", "train_size=0.7, test_size=0.2,", "train_size=50,"])
@pytest.mark.parametrize("part", [0, 1])
def test_a_seeded_split_agrees_with_scikit_learn(sizes, part, path):
    pytest.importorskip("sklearn")
    code = (
        f"from sklearn.model_selection import train_test_split as cut\ndf = cut(df, {sizes} random_state=7)"
    )
    compare(f"{code}[{part}]", path, in_doubt=True)


@pytest.mark.parametrize("name", ["StandardScaler", "MinMaxScaler", "PolynomialFeatures"])
def test_transformers_agree_with_scikit_learn(name, path):
    pytest.importorskip("sklearn")
    code = f"from sklearn.preprocessing import {name}\nt = {name}().fit(df[['u', 'v']][:50])\n"
    compare(code + "df = pd.DataFrame(t.transform(df[['u', 'v']]))", path)

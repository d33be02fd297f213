"""The data sets in reference/, and what R recorded for them."""

import json
from pathlib import Path

import pandas as pd

REFERENCE = Path(__file__).resolve().parents[2] / "reference"


def dataset(name):
    """A fresh copy of reference/data/NAME.csv."""
    return pd.read_csv(REFERENCE / "data" / f"{name}.csv")


def recorded(name, part="cases"):
    """The cases of reference/NAME.json. R's NA, NaN and infinities are the strings "NA", "NaN" and so on."""
    return json.loads((REFERENCE / f"{name}.json").read_text(encoding="utf-8"))[part]

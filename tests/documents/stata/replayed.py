"""Follow Stata's commands on some frames, and give the data that they leave."""

import numpy as np
import pandas as pd

from lmcheck.design.syntax import Name
from lmcheck.design.values import Factor
from lmcheck.documents.statement import Statement
from lmcheck.documents.steps.replay import Replay, Source
from lmcheck.documents.steps.session import Session
from lmcheck.documents.steps.stata import parse


class Replayed:
    def __init__(self, code, **frames):
        self.replay = Replay([Source(frame, name) for name, frame in frames.items()])
        self.step = Session("Stata", parse, [Statement("Stata", code, 1)], self.replay).meaning("")

    @property
    def names(self):
        return list(self.replay.names(self.step))

    def is_certain(self, name):
        return self.replay.is_certain(self.step, Name(name))

    def column(self, name):
        value = self.replay.value(self.step, Name(name))
        if isinstance(value, Factor):
            return [(*value.levels, "")[code] for code in value.codes]
        return value.values.astype(float)

    def holds(self, name, expected):
        """Cell for cell, and with no step in doubt."""
        np.testing.assert_array_equal(self.column(name), np.asarray(expected))
        assert self.is_certain(name)


def single(values):
    """As a variable of the type float holds them."""
    return np.asarray(pd.Series(values, dtype=float), np.float32).astype(float)

"""Keep another library's warnings from the caller."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

# The filters belong to the whole process. If two threads each saved and restored them, one would restore the
# other's, and warnings would stay off for good. statsmodels does just that inside its own properties.
_filters = threading.RLock()


@contextmanager
def quietly() -> Iterator[None]:
    with _filters, warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        yield

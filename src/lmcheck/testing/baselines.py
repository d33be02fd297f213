"""Baselines: a fit's statistics in a small file beside the test, and the comparison with it."""

import hashlib
import json
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

from lmcheck.errors import InputError
from lmcheck.fitting.fit import Fit
from lmcheck.manual.catalogue import LOGARITHMS
from lmcheck.reconciler.storage import from_json_number, to_json_number
from lmcheck.reports.files import write_atomically
from lmcheck.sources import snapshots
from lmcheck.sources.libraries import FittedTo
from lmcheck.sources.snapshots import Snapshot, kept
from lmcheck.testing.judgement import Allow, Judgement
from lmcheck.testing.verdicts import conclude, held_to, tolerance, trusted

__tracebackhide__ = __unittest = True

FORMAT, FORMAT_VERSION = "lmcheck-baseline", 1
FOLDER = "lmcheck_baselines"
_KIND = "lm_baseline"
_LONGEST_NAME = 80


class DamagedBaselineError(InputError):
    """A file that is no whole baseline, and that an update may replace."""


class Baseline:
    """What the fixture ``lm_baseline`` gives: the baselines of one test."""

    def __init__(
        self, module: Path, names: Sequence[str], *, on_update: Callable[[Path], None] | None = None
    ) -> None:
        """``names`` are those of the test's classes, and last its own, with any parameters.

        Files are written only if there is an ``on_update`` to tell of each.
        """
        self._folder = module.parent / FOLDER / module.stem
        self._names = names
        self._on_update = on_update
        self._unnamed = 0
        self._used: set[Path] = set()

    def check(
        self,
        model: Any,
        name: str | None = None,
        *,
        rtol: float | None = None,
        allow: Allow = (),
        X: Any = None,
        y: Any = None,
        weights: Any = None,
    ) -> None:
        """Fail unless the fit's statistics are those stored. With ``--lmcheck-update``, store them.

        Several checks in one test are told apart by ``name``, or else by their order.
        """
        path = self._next_path(name)
        fit, unknown, _ = trusted(
            _KIND, model, FittedTo(X=X, y=y, weights=weights), rtol, allow, snapshots.is_kept
        )
        rtol = tolerance(rtol)
        if self._on_update and not _is_current(path, fit, rtol, unknown):
            path.parent.mkdir(parents=True, exist_ok=True)
            numbers = snapshots.snapshot(fit.design, fit.statistics, unknown)
            write_atomically(path, _text(numbers, fit.design.formula).encode())
            self._on_update(path)
        if not path.exists():
            raise AssertionError(
                f"There is no baseline {path}\nRun pytest with --lmcheck-update to write it."
            )
        conclude(
            _KIND,
            _compare(path, fit, rtol, unknown),
            model,
            opening=f"The fit has drifted from {path}",
            closing="If the change is meant, run pytest with --lmcheck-update.",
        )

    def _next_path(self, name: str | None) -> Path:
        if name is None:
            self._unnamed += 1
            suffix = [str(self._unnamed)] if self._unnamed > 1 else []
        else:
            suffix = [str(name)]
        path = self._folder / f"{_file_name(self._names[:-1], [self._names[-1], *suffix])}.json"
        if path in self._used:
            raise InputError(f"This test has already checked {path.name}. Give each check its own name.")
        self._used.add(path)
        return path


def _file_name(classes: Sequence[str], parts: Sequence[str]) -> str:
    """Readable, and distinct on any file system: a digest stands in for what may be lost, case too."""
    whole = ".".join([*classes, *parts])
    safe = re.sub(r"[^A-Za-z0-9_.\[\]-]+", "_", whole)[:_LONGEST_NAME]
    if safe == whole and all(part == part.lower() for part in parts):
        return safe
    return f"{safe}-{hashlib.sha256(ascii(whole).encode()).hexdigest()[:8]}"


def _compare(path: Path, fit: Fit, rtol: float, unknown: Collection[str]) -> Judgement:
    stored = _read(path, unknown)
    return held_to(
        fit, snapshots.claims_of(stored, "the baseline", fit.design, fit.statistics, without=unknown), rtol
    )


def _is_current(path: Path, fit: Fit, rtol: float, unknown: Collection[str]) -> bool:
    """A baseline that still agrees is left alone, so that last digits do not churn in version control."""
    try:
        return path.exists() and _compare(path, fit, rtol, unknown).audit.ok
    except DamagedBaselineError:
        return False


def _text(numbers: Snapshot, formula: str | None) -> str:
    """JSON with a line for each statistic of the model and for each term, so that a diff reads well."""

    def plain(values: dict[str, float]) -> dict[str, Any]:
        return {name: to_json_number(value) for name, value in values.items()}

    head = {"format": FORMAT, "version": FORMAT_VERSION, "formula": formula, "model": plain(numbers.model)}
    rows = [json.dumps({"term": term} | plain(values), ensure_ascii=False) for term, values in numbers.terms]
    opening = json.dumps(head, indent=2, ensure_ascii=False).removesuffix("\n}")
    return opening + ',\n  "terms": [' + ",".join(f"\n    {row}" for row in rows) + "\n  ]\n}\n"


def _read(path: Path, unknown: Collection[str]) -> Snapshot:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"its format is {stored['format']!r}")
        if stored["version"] <= FORMAT_VERSION:
            terms = [(str(row.pop("term")), _numbers(row, kept("term"), unknown)) for row in stored["terms"]]
            return Snapshot(_numbers(stored["model"], kept("model"), unknown), terms)
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error)
        raise DamagedBaselineError(
            f"{path} is not a whole lmcheck baseline: {cause}. "
            "Restore it, or run pytest with --lmcheck-update to write it again."
        ) from None
    raise InputError(
        f"{path} is in baseline format version {stored['version']}, and this lmcheck reads up to version "
        f"{FORMAT_VERSION}. Upgrade lmcheck, or delete the file and run pytest with --lmcheck-update."
    )


def _numbers(stored: dict[str, Any], names: Sequence[str], unknown: Collection[str]) -> dict[str, float]:
    """Every statistic must be there: one that was lost would pass unseen."""
    wanted = [name for name in names if name not in unknown]
    keys = [LOGARITHMS[name] if LOGARITHMS.get(name) in stored else name for name in wanted]
    return {key: from_json_number(stored[key]) for key in keys}

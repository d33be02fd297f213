"""``plot`` and ``report``."""

import os
from collections.abc import Iterable, Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lmcheck.api.audit import audit, shown_fit
from lmcheck.api.fingerprints import fingerprints
from lmcheck.core.arguments import as_list, as_names, check_alpha, named_models
from lmcheck.errors import InputError, require
from lmcheck.explanations.variables import Names
from lmcheck.fitting.caveats import warn_if_library_differs
from lmcheck.fitting.fit import Fit
from lmcheck.fitting.library_fits import as_fits
from lmcheck.reconciler import Audit
from lmcheck.reports import SECTIONS
from lmcheck.reports.contents import compose
from lmcheck.reports.files import destination, write_atomically, write_with_figures
from lmcheck.reports.record import as_json
from lmcheck.reports.reported import ReportedModel
from lmcheck.reports.results import Result, replaced_sections
from lmcheck.reports.table import ModelTable
from lmcheck.rtext.means import EstimateTable
from lmcheck.sources.libraries import FittedTo

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_MODELS = 24
_MOST_ROWS = 2000  # of one result
_RESULT_MAKERS = (
    "anova, drop1, effect_sizes, hypothesis, t_test, confint, marginal_means, slopes, pairwise, contrast, "
    "fixed_effects and table"
)
# Each suffix's module in ``reports.formats``, and the optional packages that it needs.
_FORMATS: dict[str, tuple[str, tuple[str, ...]]] = {
    ".html": ("html", ("jinja2", "latex2mathml")),
    ".htm": ("html", ("jinja2", "latex2mathml")),
    ".md": ("markdown", ()),
    ".tex": ("latex", ("jinja2",)),
    ".docx": ("word", ("docx", "latex2mathml")),
}


def plot(
    model: Any,
    kind: str = "diagnostics",
    *,
    terms: str | Iterable[str] | None = None,
    alpha: float = 0.05,
    labels: Mapping[Any, str] | None = None,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> "Figure":
    """A matplotlib Figure of a ``Fit`` or another library's, which pyplot knows nothing of.

    ``kind`` is "coefficients", "event", "t", "f", "predictors", "curve", "means", "added" or "diagnostics".
    ``terms`` chooses the coefficients or predictors to show. ``alpha`` sets the intervals and shaded tails.
    ``labels`` gives readable names.
    """
    require("matplotlib", extra="plot", purpose="A plot")
    from lmcheck.reports.plots import KINDS, PlotRequest

    if not (isinstance(kind, str) and kind.lower() in KINDS):
        raise InputError(f"kind is {kind!r}. Use one of: {', '.join(KINDS)}.")
    if terms is not None and kind.lower() in ("f", "diagnostics"):
        raise InputError(f"The {kind} plot is about the whole model, so it takes no terms.")
    chosen = None if terms is None else as_names(terms, "terms")
    alpha, labels = check_alpha(alpha), Names({} if labels is None else labels).labels
    fit = shown_fit(model, FittedTo(X=X, y=y, weights=weights))
    return KINDS[kind.lower()](PlotRequest(fit.design, fit.statistics, alpha, chosen, labels)).figure()


def report(
    model_or_models: Any,
    path: str | os.PathLike[str],
    *,
    results: Any = None,
    sections: str | Iterable[str] | None = None,
    title: str | None = None,
    alpha: float = 0.05,
    labels: Mapping[Any, str] | None = None,
    rtol: float | None = None,
    X: Any = None,
    y: Any = None,
    weights: Any = None,
) -> Path:
    """Write a report on one model, or on a list or a dict of them side by side, and return its path.

    The suffix gives the format: .html, .md, .tex, .docx or .json. Markdown and LaTeX keep their figures in
    a folder beside the file. ``sections`` chooses among ``lmcheck.reports.SECTIONS``. ``alpha`` and
    ``labels`` are as in ``interpret``, and ``rtol`` as in ``audit``. A failure leaves any earlier file whole.

    ``results`` lists the analysis that you ran on these models, such as ``[anova(fit, type=3),
    pairwise(fit, "dose", control="0")]``. A table of term tests takes the place of the default one, and
    means or their comparisons that of the default means. The paragraph that quotes those defaults goes too.

    Given what ``verify`` found in a document, it writes that document's tables as .html, each number marked.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(
            f"path is a {type(path).__name__}, not a file name. Give several models as one list: "
            'report([small, large], "report.html").'
        )
    path = destination(path, (".html", ".md", ".tex", ".docx", ".json"))
    if isinstance(model_or_models, Audit):
        if results is not None:
            raise InputError("results are for a report on models, not on an audit. Leave them out.")
        return _marked(model_or_models, path, title)
    models = named_models(model_or_models, "Model {}")
    if not 1 <= len(models) <= MOST_MODELS:
        raise InputError(f"There are {len(models):,} models. A report takes from 1 to {MOST_MODELS}.")
    own = _results(results)
    chosen = _sections(sections, len(models))
    alpha, labels = check_alpha(alpha), Names({} if labels is None else labels).labels
    title = "Regression report" if title is None else str(title)
    module, packages = _FORMATS.get(path.suffix.lower(), (None, ()))
    if module and "plots" in chosen:
        packages = (*packages, "matplotlib")
    for package in packages:
        require(package, extra="report", purpose=f"A {path.suffix} report")

    subjects = []
    fits = as_fits(list(models.values()), FittedTo(X=X, y=y, weights=weights))
    by_model, shared = _shared_out(own, fits)
    if shared:
        chosen.add("comparison")
    for name, fit, its_own in zip(models, fits, by_model, strict=True):
        audited = audit(fit, rtol)
        if "verdict" not in chosen and fit.borrowed:
            warn_if_library_differs(audited)
        shown = chosen - replaced_sections(its_own) - {"results"} if sections is None else chosen
        if its_own:
            shown = shown | {"results"}
        subjects.append(ReportedModel(name, fit, audited, alpha, labels, shown, its_own))
    if module is None:
        write_atomically(path, as_json(subjects, chosen, title, shared))
    else:
        renderer = import_module(f"lmcheck.reports.formats.{module}")
        rendered = renderer.render(compose(subjects, chosen, title, shared), path.stem)
        write_with_figures(path, rendered.content, rendered.figures)
    return path


def _results(results: Any) -> list[ModelTable | Result]:
    for number, result in enumerate(listed := as_list(results), start=1):
        if not (isinstance(result, ModelTable | Result) and result.fingerprints):
            raise InputError(
                f"Result {number} is a {type(result).__name__}, which a report cannot hold. Give a list of "
                f"what these return: {_RESULT_MAKERS}."
            )
        if isinstance(result, EstimateTable) and (rows := len(result.estimates.estimate)) > _MOST_ROWS:
            raise InputError(
                f"Result {number} has {rows:,} rows, and a report takes up to {_MOST_ROWS:,}. Choose levels "
                "with `at`, or save its to_frame()."
            )
    return listed


def _shared_out(
    results: list[ModelTable | Result], fits: list[Fit]
) -> tuple[list[list[Result]], list[ModelTable | Result]]:
    """The results of each fit, and those that are about several."""
    known = fingerprints(fits)
    by_model: list[list[Result]] = [[] for _ in fits]
    shared = []
    for number, result in enumerate(results, start=1):
        if not set(result.fingerprints) <= set(known):
            raise InputError(
                f"Result {number} is of a model that is not in this report: its terms, estimates or standard "
                "errors differ. Compute it from the same fit, or add its model to the report."
            )
        if not isinstance(result, ModelTable) and len(result.fingerprints) == 1:
            by_model[known.index(result.fingerprints[0])].append(result)
        elif len(fits) == 1:
            raise InputError(f"Result {number} compares models, so it needs a report on two or more.")
        else:
            shared.append(result)
    return by_model, shared


def _marked(verified: Audit, path: Path, title: str | None) -> Path:
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"An audit is reported as a page, so {path} must end in .html.")
    require("jinja2", extra="report", purpose="An HTML page")
    from lmcheck.reports.evidence import evidence_page
    from lmcheck.reports.marked import marked_page

    title = "Verification" if title is None else str(title)
    if verified.documents:
        page = marked_page(verified, title)
    else:
        page = evidence_page([(part.source.capitalize(), part, {}) for part in verified.parts], title=title)
    write_atomically(path, page.encode())
    return path


def _sections(sections: Any, models: int) -> set[str]:
    chosen = set(SECTIONS if sections is None else as_names(sections, "sections"))
    if unknown := sorted(chosen.difference(SECTIONS)):
        raise InputError(f"A report has no section {unknown[0]!r}. Choose from: {', '.join(SECTIONS)}.")
    if models == 1:
        chosen.discard("comparison")
    if not chosen:
        raise InputError("A comparison takes two models or more. Give a list of them, or other sections.")
    return chosen

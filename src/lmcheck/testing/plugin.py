"""The pytest entry point: options, the marker and the fixture. The rest is loaded only when asked for."""

import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pytest

from lmcheck.errors import InputError, MissingExtraError, require
from lmcheck.testing import marker

if TYPE_CHECKING:
    from lmcheck.testing.baselines import Baseline

_RECORDER = "lmcheck-recorder"


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lmcheck", "checks of linear models")
    group.addoption(
        "--lmcheck-audit",
        action="store_true",
        help="audit every least-squares fit that the tests make, and fail those with a wrong one",
    )
    group.addoption(
        "--lmcheck-warn",
        action="store_true",
        help="audit every fit as --lmcheck-audit does, and list the wrong ones without failing any test",
    )
    group.addoption(
        "--lmcheck-update",
        action="store_true",
        help="write the baselines of lm_baseline that are missing or no longer agree",
    )
    group.addoption(
        "--lmcheck-report",
        metavar="PATH",
        help="write every audit and assertion of the run to an .html or .json file",
    )
    kind: Literal["float", "string"] = "float" if pytest.version_tuple >= (8, 4) else "string"
    parser.addini(
        "lmcheck_rtol",
        "the relative tolerance of lmcheck's audits, assertions and baselines (default: 1e-6)",
        type=kind,
        default="",
    )
    parser.addini("lmcheck_allow", "the finding codes that --lmcheck-audit allows in every test", type="args")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", marker.USAGE)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    config = session.config
    rtol, report, allowed = _rtol(config), _report(config), _allowed(config)
    failing = not config.getoption("lmcheck_warn")
    auditing = config.getoption("lmcheck_audit") or not failing
    if not (auditing or report or rtol is not None or config.getoption("lmcheck_update")):
        return
    from lmcheck.testing.evidence import Evidence
    from lmcheck.testing.recorder import Recorder

    if auditing and not config.pluginmanager.has_plugin("dsession"):  # pytest-xdist's controller fits nothing
        with warnings.catch_warnings():  # statsmodels sets warning filters as it is imported
            warnings.simplefilter("ignore")
            from lmcheck.testing.auditor import Auditor
        recorder: Recorder = Auditor(
            config, rtol=rtol, reporting=bool(report), allowed=allowed, failing=failing
        )
    else:
        recorder = Recorder(config, rtol=rtol, reporting=bool(report))
    config.pluginmanager.register(recorder, _RECORDER)
    if not hasattr(config, "workerinput"):  # a pytest-xdist worker sends its evidence in its reports
        evidence = Evidence(auditing=auditing, failing=failing, report=report)
        config.pluginmanager.register(evidence, "lmcheck-evidence")


def pytest_runtest_setup(item: pytest.Item) -> None:
    """A mistyped marker is an error in every run, not only in one that audits."""
    marker.marks_of(item)


@pytest.fixture
def lm_baseline(request: pytest.FixtureRequest) -> "Baseline":
    """``lm_baseline.check(model)`` compares a fit with a file beside the test. --lmcheck-update writes it."""
    from lmcheck.testing.baselines import Baseline

    config, node = request.config, request.node
    classes = [parent.name for parent in node.listchain() if isinstance(parent, pytest.Class)]
    recorder = config.pluginmanager.get_plugin(_RECORDER)
    written = recorder.wrote if recorder and config.getoption("lmcheck_update") else None
    return Baseline(node.path, [*classes, node.name], on_update=written)


def _rtol(config: pytest.Config) -> float | None:
    try:
        given = config.getini("lmcheck_rtol")
        if given == "":
            return None
        if 0 <= (rtol := float(given)) < 1:
            return rtol
        raise ValueError(f"it is {given}")
    except (TypeError, ValueError, pytest.UsageError) as error:
        raise pytest.UsageError(
            f"lmcheck_rtol must be a relative tolerance from 0 up to 1, such as 1e-6: {error}"
        ) from error


def _allowed(config: pytest.Config) -> frozenset[str]:
    if not (codes := " ".join(config.getini("lmcheck_allow")).replace(",", " ").split()):
        return frozenset()
    from lmcheck.testing.judgement import allowed_codes

    try:
        return allowed_codes(codes)
    except InputError as error:
        raise pytest.UsageError(f"In lmcheck_allow: {error}") from error


def _report(config: pytest.Config) -> Path | None:
    if (given := config.getoption("lmcheck_report")) is None:
        return None
    path: Path = config.invocation_params.dir / Path(given).expanduser()
    if path.suffix.lower() not in (".html", ".json") or path.is_dir():
        raise pytest.UsageError(f"--lmcheck-report is {given}. Name a file that ends in .html or .json.")
    if path.suffix.lower() == ".html":
        try:
            require("jinja2", extra="report", purpose="An HTML report")
        except MissingExtraError as error:
            raise pytest.UsageError(str(error)) from error
    return path

"""The options that several subcommands share, in the groups under which help lists them."""

import copy
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from lmcheck.fitting.fit import Fit

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
_MODEL, _FILE = "Model", "Data file (needed only when a message asks)"
_LAYOUT = ("sheet", "table", "encoding", "separator", "decimal", "header_row", "skip_row", "ragged")
_NAMED_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class Option(click.Option):
    def __init__(self, *args: Any, section: str, **keywords: Any) -> None:
        super().__init__(*args, **keywords)
        self.section = section


class SectionedCommand(click.Command):
    """Lists its options by section, and hands those for the data file to its function as ``reading``."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if (
            "~" in args or os.path.expanduser("~") in args[1:-1]
        ):  # the shell turns a bare ~ into the home folder
            ctx.fail("Put each formula in quotes, as in 'y ~ x'.")
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        names = [str(p.name) for p in self.params if getattr(p, "section", None) == _FILE]
        ctx.params["reading"] = {name: ctx.params.pop(name) for name in names}
        return super().invoke(ctx)


def _option(section: str, names: str, metavar: str | None, text: str, **keywords: Any) -> Decorator:
    return click.option(*names.split(), cls=Option, section=section, metavar=metavar, help=text, **keywords)


def _together(*decorators: Decorator) -> Decorator:
    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _fraction(ctx: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 <= value < 1:
        raise click.BadParameter(f"{value} is not from 0 up to 1.")
    return value


def named_values(
    ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]
) -> dict[str, list[Any]]:
    values: dict[str, list[Any]] = {}
    for setting in given:
        name, equals, text = setting.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"write {setting!r} as NAME=VALUE, such as dose=2.")
        values.setdefault(name.strip(), []).append(text.strip())
    return values


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of text.")
_rtol = partial(click.option, "--rtol", "--tolerance", type=float, callback=_fraction, metavar="X")
rtol = _rtol(default=1e-6, help="Relative difference up to which two numbers agree (1e-6).")
rtol_beyond_rounding = _rtol(help="Relative difference to allow beyond the rounding of each number.")
model = _together(
    _option(_MODEL, "--weights", "COLUMN", "Weights: a column, or an expression such as '1/sd^2'."),
    _option(_MODEL, "--subset", "CONDITION", "The rows to use, such as 'age >= 18 & arm != \"pilot\"'."),
    _option(
        _MODEL,
        "--cov-type --covariance cov_type",
        "TYPE",
        "Standard errors: nonrobust (the default), HC0, HC1, HC2, HC3, cluster or HAC.",
        type=click.Choice(["nonrobust", "HC0", "HC1", "HC2", "HC3", "cluster", "HAC"], case_sensitive=False),
    ),
    _option(
        _MODEL, "--cluster", "COLUMN", "Cluster the errors by this column; twice for two ways.", multiple=True
    ),
    _option(_MODEL, "--maxlags", "L", "Newey-West (HAC) errors with this many lags.", type=click.IntRange(0)),
)
tol = _option(
    _MODEL,
    "--tol",
    "X",
    "R's threshold for dropping a collinear column (1e-7).",
    default=1e-7,
    callback=_fraction,
)
data_file = _together(
    _option(_FILE, "--sheet", "NAME", "The workbook's sheet, by name or by number from 1."),
    _option(_FILE, "--table", "NAME", "One of several tables, or of R's data frames, by number or by name."),
    _option(_FILE, "--encoding", "NAME", "The text encoding if it is not UTF-8, such as cp1252."),
    _option(
        _FILE,
        "--separator",
        "CHAR",
        "What stands between fields: a character, tab or space.",
        callback=lambda ctx, parameter, value: _NAMED_SEPARATORS.get(value, value),
    ),
    _option(_FILE, "--decimal", "[.|,]", "The decimal mark, which settles 1,234.", type=click.Choice(".,")),
    _option(_FILE, "--dates", None, "The order in 01/02/03.", type=click.Choice(["dmy", "mdy", "ymd"])),
    _option(_FILE, "--header-row", "N", "The row with the column names, from 1; 0 for none.", type=int),
    _option(
        _FILE, "--skip-row", "N", "Leave out a row of units or totals (repeatable).", type=int, multiple=True
    ),
    _option(
        _FILE, "--ragged", None, "Accept rows with too few or too many empty cells at the end.", is_flag=True
    ),
    _option(
        _FILE,
        "--missing",
        "[COLUMN=]TEXT",
        "Read this as a missing value, in one column or in all (repeatable).",
        multiple=True,
    ),
    _option(
        _FILE,
        "--not-missing",
        "[COLUMN=]TEXT",
        "Read this as a level, such as NA (repeatable).",
        multiple=True,
    ),
    _option(
        _FILE,
        "--unit",
        "[COLUMN=]TEXT",
        "Ignore this beside numbers, such as % or kg (repeatable).",
        multiple=True,
    ),
    _option(_FILE, "--text", "COLUMN", "Keep this column as it is written (repeatable).", multiple=True),
    _option(_FILE, "--codes", None, "Use Stata's or SPSS's numbers, not their labels.", is_flag=True),
    _option(_FILE, "--codes-for", "COLUMN", "The same, for this column alone (repeatable).", multiple=True),
)
for_fitting = _together(as_json, rtol, model, tol, data_file)  # of every subcommand that fits a formula


def for_printout(command: click.Command) -> click.Command:
    """Give ``verify`` a twin of each option for a file's layout, for the printout or table itself."""
    for option in list(command.params):
        if option.name in _LAYOUT:
            twin = copy.copy(option)
            vars(twin).update(
                name=f"printout_{option.name}", opts=[f"--printout-{option.opts[0][2:]}"], hidden=True
            )
            command.params.append(twin)
    return command


def fitted(data: str, formulas: Sequence[str], **settings: Any) -> list["Fit"]:
    """The models that these options describe."""
    from lmcheck.cli.inputs import fit_file  # which --help does without

    return fit_file(data, formulas, **settings)


def covariance_arguments(cov_type: str | None, cluster: Sequence[str], maxlags: int | None) -> dict[str, Any]:
    kinds = {cov_type, "cluster" if cluster else None, None if maxlags is None else "HAC"} - {None}
    if len(kinds) > 1:
        raise click.UsageError("--cov-type, --cluster and --maxlags must ask for one kind of standard error.")
    if (cov_type == "cluster" and not cluster) or len(cluster) > 2:
        raise click.UsageError("Name the clusters with --cluster COLUMN, once or twice.")
    keywords: dict[str, Any] | None = None
    if cluster:
        keywords = {"groups": list(cluster)}
    elif maxlags is not None:
        keywords = {"maxlags": maxlags}
    return {"cov_type": kinds.pop() if kinds else "nonrobust", "cov_kwds": keywords}

"""The subcommands that follow a summary: marginal means, effect sizes, fixed effects and diagnostics."""

from typing import Any

import click

import lmcheck
from lmcheck.cli import options
from lmcheck.cli.results import finish, records

_SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)
_ADJUSTMENTS = click.Choice(
    ["tukey", "dunnett", "holm", "bonferroni", "sidak", "fdr", "none"], case_sensitive=False
)


def _contrasts(ctx: click.Context, parameter: click.Parameter, given: tuple[str, ...]) -> Any:
    """A family's name, one for each factor, or weights by name. None if there are none."""
    if not any("=" in text for text in given):
        return list(given) if len(given) > 1 else next(iter(given), None)
    weights = {}
    for text in given:
        name, equals, numbers = text.rpartition("=")
        try:
            weights[name.strip()] = [_number(number) for number in numbers.split(",")]
        except (ValueError, ZeroDivisionError):
            equals = ""
        if not (name and equals):
            raise click.BadParameter(f"write {text!r} as NAME=WEIGHTS, such as 'high - rest=-1/2,-1/2,1'.")
    return weights


def _number(text: str) -> float:
    top, _, bottom = text.partition("/")
    return float(top) / float(bottom or 1)


@click.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@click.argument("factors", metavar="FACTOR...", nargs=-1, required=True)
@click.option("--by", metavar="NAME", multiple=True, help="Within each level of this (repeatable).")
@click.option(
    "--at",
    metavar="NAME=VALUE",
    multiple=True,
    callback=options.named_values,
    help="A value to use (repeatable).",
)
@click.option("--slope-of", metavar="NAME", help="The slopes of this numeric variable, in place of means.")
@click.option("--pairs", is_flag=True, help="Compare each pair of levels too.")
@click.option("--control", metavar="LEVEL", multiple=True, help="Compare the others with this level.")
@click.option(
    "--contrast",
    "contrasts",
    metavar="WHICH",
    multiple=True,
    callback=_contrasts,
    help="poly, consecutive, pairwise or NAME=WEIGHTS (repeatable).",
)
@click.option(
    "--adjust",
    type=_ADJUSTMENTS,
    metavar="METHOD",
    help="tukey, dunnett, holm, bonferroni, sidak, fdr or none.",
)
@click.option("--proportional", is_flag=True, help="Weigh other factors' levels as the data do.")
@click.option("--standardised", is_flag=True, help="Differences in residual standard deviations.")
@click.option("--geometric", is_flag=True, help="For a logged response: geometric means and ratios.")
@click.option("--level", default=0.95, type=_SHARE, metavar="X", help="Of the confidence limits (0.95).")
@options.for_fitting
def means(
    data: str,
    formula: str,
    factors: tuple[str, ...],
    by: tuple[str, ...],
    at: dict[str, list[Any]],
    slope_of: str | None,
    pairs: bool,
    control: tuple[str, ...],
    contrasts: Any,
    adjust: str | None,
    proportional: bool,
    standardised: bool,
    geometric: bool,
    level: float,
    as_json: bool,
    rtol: float,
    **settings: Any,
) -> None:
    """Print marginal means, and compare them.

    Other factors' levels weigh equally, and numeric variables are at their means. Pairs are adjusted by
    Tukey's method, comparisons with a control by Dunnett's, and contrasts not at all.

    \b
    Examples:
      lmcheck means trial.csv 'height ~ feed * water + start' feed --by water --pairs
      lmcheck means trial.csv 'log(height) ~ feed + start' feed --at start=5 --geometric
      lmcheck means trial.csv 'height ~ feed * start' feed --slope-of start --control none
      lmcheck means trial.csv 'height ~ feed' feed --contrast 'fed - control=1/2,-1,1/2'
    """
    if geometric and slope_of:
        raise click.UsageError("--geometric is for means, not for slopes. Leave one of the two out.")
    (fit,) = fits = options.fitted(data, (formula,), **settings)
    shared: dict[str, Any] = {
        "at": at,
        "level": level,
        "average": "proportional" if proportional else "equal",
    }
    if slope_of is None:
        tables = {"means": lmcheck.marginal_means(fit, factors, by, geometric=geometric, **shared)}
    else:
        tables = {"slopes": lmcheck.slopes(fit, slope_of, (*factors, *by), **shared)}
    shared |= {"slope_of": slope_of, "geometric": geometric, "standardised": standardised}
    if pairs or control or ((adjust or standardised) and not contrasts):
        tables["pairs"] = lmcheck.pairwise(fit, factors, by, adjust, control=control or None, **shared)
    if contrasts:
        tables["contrasts"] = lmcheck.contrast(fit, factors, contrasts, by, adjust or "none", **shared)
    if as_json:
        finish({name: records(table.to_frame()) for name, table in tables.items()}, fits, rtol)
    finish("\n".join(map(str, tables.values())), fits, rtol)


@click.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@click.option("--alpha", default=0.05, type=_SHARE, metavar="X", help="Flag a p below this (0.05).")
@options.for_fitting
def diagnose(data: str, formula: str, alpha: float, as_json: bool, rtol: float, **settings: Any) -> None:
    """Check the model's assumptions, and say what follows.

    What the checks find does not change the exit status.

    \b
    Examples:
      lmcheck diagnose cars.csv 'mpg ~ wt + hp'
      lmcheck diagnose cars.csv 'mpg ~ wt + hp' --alpha 0.01 --json
    """
    (fit,) = fits = options.fitted(data, (formula,), **settings)
    found = lmcheck.diagnose(fit, alpha=alpha)
    finish({"diagnostics": records(found.to_frame().reset_index())} if as_json else str(found), fits, rtol)


@click.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@click.option("--type", "kind", default="2", metavar="N", help="Of the sums of squares: 1, 2 (default) or 3.")
@click.option("--level", default=0.95, type=_SHARE, metavar="X", help="Of the confidence limits (0.95).")
@options.for_fitting
def effect_sizes(
    data: str, formula: str, kind: str, level: float, as_json: bool, rtol: float, **settings: Any
) -> None:
    """Print each term's partial eta and omega squared.

    \b
    Examples:
      lmcheck effect-sizes trial.csv 'height ~ feed * water + start' --level 0.9
    """
    (fit,) = fits = options.fitted(data, (formula,), **settings)
    table = lmcheck.effect_sizes(fit, level, type=kind)
    finish(
        {"effect_sizes": records(table.to_frame().reset_index(names="term"))} if as_json else str(table),
        fits,
        rtol,
    )


@click.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@options.for_fitting
def fixed_effects(data: str, formula: str, as_json: bool, rtol: float, **settings: Any) -> None:
    """Print the estimated effects of the absorbed factors.

    The text has the first 20 levels of each, and --json has all.

    \b
    Examples:
      lmcheck fixed-effects panel.csv 'y ~ x | firm + year' --json
    """
    (fit,) = fits = options.fitted(data, (formula,), **settings)
    table = lmcheck.fixed_effects(fit)
    finish({"fixed_effects": records(table.to_frame())} if as_json else str(table), fits, rtol)

"""The subcommands: their arguments, their help, and the call of the API that each one makes."""

import os
from typing import Any

import click

import lmcheck
from lmcheck.cli import options, questions
from lmcheck.cli.results import finish, finish_audit, records
from lmcheck.cli.terminal import Program

_TYPES = click.Choice(["1", "2", "3", "I", "II", "III"], case_sensitive=False)
_SETTINGS = {"help_option_names": ["-h", "--help"], "max_content_width": 100}


@click.group("lmcheck", cls=Program, context_settings=_SETTINGS)
@click.version_option(package_name="lmcheck", message="lmcheck %(version)s")
def main() -> None:
    """Fit a linear regression, recompute it exactly, and print it as R does.

    DATA is a CSV, TSV, Excel, Parquet, R, Stata, SPSS or SAS file. FORMULA is an R formula, in quotes.
    The exit status is 0 if all agrees, 1 if something does not, and 2 for bad input.

    \b
    Examples:
      lmcheck summary cars.csv 'mpg ~ wt + factor(cyl)'
      lmcheck report cars.xlsx 'mpg ~ wt + hp' -o cars.html
      lmcheck verify analysis.log --data study.dta
    """


main.add_command(questions.means)
main.add_command(questions.effect_sizes)
main.add_command(questions.fixed_effects)
main.add_command(questions.diagnose)


@main.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@click.option("--digits", default=4, type=click.IntRange(1, 22), metavar="N", help="Digits to show, as in R.")
@options.for_fitting
def summary(data: str, formula: str, digits: int, as_json: bool, rtol: float, **settings: Any) -> None:
    """Print R's summary(lm), and whether it checks out.

    \b
    Examples:
      lmcheck summary cars.csv 'mpg ~ wt + factor(cyl)'
      lmcheck summary survey.xlsx 'log(`net income`) ~ age' --sheet 2024 --weights w
      lmcheck summary panel.dta 'y ~ x' --cluster firm --json
    """
    (fit,) = fits = options.fitted(data, (formula,), **settings)
    if as_json:
        result = {"coefficients": records(lmcheck.tidy(fit)), "statistics": records(lmcheck.glance(fit))[0]}
        finish(result, fits, rtol)
    finish(str(lmcheck.summary(fit, digits=digits)), fits, rtol, counts_missing=True)


@main.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@options.for_fitting
def audit(data: str, formula: str, as_json: bool, rtol: float, **settings: Any) -> None:
    """Compare statsmodels' numbers with exact arithmetic.

    \b
    Examples:
      lmcheck audit cars.csv 'mpg ~ wt + hp'
      lmcheck audit cars.csv 'mpg ~ wt + hp' --cov-type HC3 --rtol 1e-10 --json
    """
    (fit,) = options.fitted(data, (formula,), **settings)
    finish_audit(lmcheck.audit(fit, rtol=rtol), fit.design, as_json)


@main.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formulas", metavar="FORMULA...", nargs=-1, required=True)
@click.option(
    "--type",
    "kind",
    default="1",
    type=_TYPES,
    metavar="N",
    help="Of the sums of squares: 1 (default), 2 or 3.",
)
@options.for_fitting
def anova(
    data: str, formulas: tuple[str, ...], kind: str, as_json: bool, rtol: float, **settings: Any
) -> None:
    """Print R's anova for one model, or for nested models.

    With one formula its terms are tested in turn, or by Type II or III as in car's Anova. With several,
    each model is tested against the one before it. Only Types II and III use robust errors.

    \b
    Examples:
      lmcheck anova cars.csv 'mpg ~ wt + factor(cyl)'
      lmcheck anova cars.csv 'mpg ~ factor(cyl) * factor(am)' --type 2
      lmcheck anova cars.csv 'mpg ~ wt' 'mpg ~ wt + hp + qsec'
    """
    robust = (
        settings["cov_type"] not in (None, "nonrobust")
        or settings["cluster"]
        or settings["maxlags"] is not None
    )
    if kind in ("1", "I") and robust:
        raise click.UsageError("These F tests are classical. For robust tests, use --type 2 or --type 3.")
    if kind not in ("1", "I") and len(formulas) > 1:
        raise click.UsageError("--type is for the terms of one model. Give one formula, or leave it out.")
    fits = options.fitted(data, formulas, **settings)
    table = lmcheck.anova(*fits, type=kind)
    finish(
        {"anova": records(table.to_frame().reset_index(names="term"))} if as_json else str(table), fits, rtol
    )


@main.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formula")
@click.option("-s", "--statistic", metavar="NAME", help="Only this one, such as std_error or r_squared.")
@click.option("-t", "--term", metavar="NAME", help="Only this coefficient.")
@click.option("--full", is_flag=True, help="Also how to read each number, and its code.")
@options.for_fitting
def explain(
    data: str,
    formula: str,
    statistic: str | None,
    term: str | None,
    full: bool,
    as_json: bool,
    rtol: float,
    **settings: Any,
) -> None:
    """Work out the summary's numbers, and say what they mean.

    \b
    Examples:
      lmcheck explain cars.csv 'mpg ~ wt + hp'
      lmcheck explain cars.csv 'mpg ~ wt + hp' --statistic p_value --term wt
    """
    (fit,) = fits = options.fitted(data, (formula,), **settings)
    explanation = lmcheck.explain(fit, statistic=statistic, term=term, full=full)
    finish({"explanation": str(explanation)} if as_json else f"{explanation}\n\n", fits, rtol)


@main.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formulas", metavar="FORMULA...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="Ends in .html, .md, .tex, .docx or .json.")
@click.option("--section", "sections", metavar="NAME", multiple=True, help="Only this one (repeatable).")
@click.option("--type", "kind", type=_TYPES, metavar="N", help="Test the terms by Type 1, 2 (default) or 3.")
@click.option(
    "--control",
    "controls",
    metavar="FACTOR=LEVEL",
    multiple=True,
    callback=options.named_values,
    help="Compare the other levels with this one, in place of all pairs (repeatable).",
)
@options.for_fitting
def report(
    data: str,
    formulas: tuple[str, ...],
    output: str | None,
    sections: tuple[str, ...],
    kind: str | None,
    controls: dict[str, list[str]],
    as_json: bool,
    rtol: float,
    **settings: Any,
) -> None:
    """Write a report on one model, or on several side by side.

    Without --output it is NAME-report.html in the current folder, after the data file's name, and an
    existing file is not replaced. --control is for the last model.

    \b
    Examples:
      lmcheck report cars.xlsx 'mpg ~ wt + hp'
      lmcheck report cars.csv 'mpg ~ wt' 'mpg ~ wt + hp' -o cars.docx
      lmcheck report trial.csv 'height ~ feed * water' --type 3 --control feed=none
    """
    from lmcheck.cli.paths import output_path

    path = output_path(output, data)
    fits = options.fitted(data, formulas, **settings)
    results: list[Any] = [lmcheck.anova(fit, type=kind) for fit in fits] if kind else []
    for factor, levels in controls.items():  # in the last model, since the smaller ones may lack the factor
        results.append(lmcheck.marginal_means(fits[-1], factor))
        results += [lmcheck.pairwise(fits[-1], factor, control=level) for level in levels]
    lmcheck.report(fits, path, results=results, sections=sections or None, rtol=rtol)
    finish({"report": os.fspath(path)} if as_json else f"Wrote {path}", fits, rtol)


@main.command(cls=options.SectionedCommand)
@click.argument("data")
@click.argument("formulas", metavar="FORMULA...", nargs=-1, required=True)
@click.option("-o", "--output", metavar="FILE", help="Ends in .tex, .docx, .html, .md or .txt.")
@click.option("--name", "names", metavar="TEXT", multiple=True, help="A column's heading, once for each.")
@click.option("--label", "labels", metavar="NAME=TEXT", multiple=True, help="Words for a name (repeatable).")
@click.option("--keep", metavar="TERM", multiple=True, help="Only these, in this order (repeatable).")
@click.option("--digits", default=3, type=int, metavar="N", help="Decimals to show (3).")
@click.option(
    "--statistic",
    default="std_error",
    type=click.Choice(["std_error", "t_value", "p_value", "conf_int", "none"]),
    help="What goes below each estimate (std_error).",
)
@click.option("--level", default=0.95, metavar="X", help="Of conf_int (0.95).")
@click.option("--stars", default="0.05,0.01,0.001", metavar="P,P,P", help="Their p-values, or none.")
@click.option("--measure", "measures", metavar="NAME", multiple=True, help="Such as n or aic (repeatable).")
@options.for_fitting
def table(
    data: str,
    formulas: tuple[str, ...],
    output: str | None,
    names: tuple[str, ...],
    labels: tuple[str, ...],
    keep: tuple[str, ...],
    digits: int,
    statistic: str,
    level: float,
    stars: str,
    measures: tuple[str, ...],
    as_json: bool,
    rtol: float,
    **settings: Any,
) -> None:
    """Set models side by side, for a paper.

    \b
    Examples:
      lmcheck table cars.csv 'mpg ~ wt' 'mpg ~ wt + hp' --label wt=Weight
      lmcheck table panel.dta 'y ~ x' 'y ~ x | firm + year' --cluster firm -o table.tex
    """
    from lmcheck.cli.paths import output_path
    from lmcheck.reports.table_rows import USUAL_MEASURES

    if names and not len(set(names)) == len(names) == len(formulas):
        raise click.UsageError("Give --name once for each formula, and no name twice.")
    if not all("=" in label for label in labels):
        raise click.UsageError("Give each --label as NAME=TEXT, such as wt=Weight.")
    try:
        thresholds = [] if stars == "none" else [float(p) for p in stars.split(",")]
    except ValueError:
        raise click.UsageError("Give --stars as p-values, such as 0.1,0.05,0.01, or as none.") from None
    path = output_path(output, data) if output else None
    fits = options.fitted(data, formulas, **settings)
    result = lmcheck.table(
        dict(zip(names, fits, strict=True)) if names else fits,
        dict(label.split("=", 1) for label in labels),
        keep or None,
        digits,
        statistic=None if statistic == "none" else statistic,
        level=level,
        stars=thresholds,
        measures=measures or USUAL_MEASURES,
        rtol=rtol,
    )
    if path:
        result.save(path)
    audits = list(result.audits.values())
    if as_json:
        finish({"table": records(result.to_frame().reset_index())}, fits, rtol, audits=audits)
    finish(f"Wrote {path}" if path else f"{result}\n\n", fits, rtol, audits=audits)


@options.for_printout
@main.command(cls=options.SectionedCommand)
@click.argument("documents", metavar="DOCUMENT...", nargs=-1, required=True)
@click.option(
    "--data",
    metavar="[NAME=]DATA",
    multiple=True,
    help="The models' data: a file, or a Parquet folder of any size (repeatable).",
)
@click.option("--response", metavar="COLUMN", help="The response, for a table that does not name it.")
@click.option("--formula", metavar="FORMULA", help="The model, in place of what the document says.")
@click.option("-o", "--output", metavar="FILE", help="Also write an .html page with each number marked.")
@click.option(
    "--fail-on",
    type=click.Choice(["consistent", "incomplete", "failed"], case_sensitive=False),
    default="consistent",
    help="Exit with status 1 on this verdict or a worse one. By default only OK passes.",
)
@click.option("--no-prose", is_flag=True, help="Leave out the statistics in sentences.")
@options.as_json
@options.rtol_beyond_rounding
@options.model
@options.data_file
def verify(
    documents: tuple[str, ...],
    data: tuple[str, ...],
    output: str | None,
    fail_on: str,
    as_json: bool,
    **settings: Any,
) -> None:
    """Check every linear model in a log, a page, a paper or a whole study.

    DOCUMENT is text, Markdown, HTML, LaTeX, a notebook, Word, a workbook or a PDF, or - for standard
    input. It may hold the output of R, Python, Stata, SAS, SPSS or Excel, or a journal's table. With --data
    each model is fitted again, and every number is checked to the digits printed. Without, the numbers are
    checked against one another.

    A folder, or several files, are a study: its tables and sentences are traced to its logs, and those are
    refitted to the data files that they load.

    Of several --data, a model takes the one that its Call or command names, or else one with its columns.
    The options for a data file describe --data. For DOCUMENT itself put printout- in front, as in
    --printout-encoding shift_jis.

    \b
    Examples:
      lmcheck verify analysis.log --data study.dta
      lmcheck verify paper.pdf --data wave1.csv --data d=wave2.csv -o marked.html
      lmcheck verify study/ -o study.html
      Rscript model.R | lmcheck verify -
      lmcheck verify coefficients.csv --formula 'y ~ x + z' --data warehouse/
    """
    from lmcheck.cli.claims import verify_files

    finish_audit(verify_files(documents, data, output, **settings), None, as_json, fail_on)

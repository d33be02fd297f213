"""Time `table` beside modelsummary and fixest's etable, and the commands that present results beside Rscript.

python benchmarks/presenting.py [--quick] [--parts table commands] [--sizes SIZE ...]

Times are of the processor. In a session, each table is of three new fits, and includes their audits, for
which statsmodels fits them again. A command's time is that of the whole process, which also reads and fits
the data. Python must be able to keep its bytecode, or each process compiles SciPy and pandas afresh.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

from inference import EVENT_STUDY, SIZES, TARGET, Size, our_fit, seconds
from tables import marked, ms, print_table

import lmcheck

FORMATS = {"latex": "to_latex", "html": "to_html", "markdown": "to_markdown"}
R_TABLES = """
suppressMessages({{library(modelsummary); library(fixest)}})
options(modelsummary_format_numeric_latex = "plain")
d <- read.csv("data.csv", stringsAsFactors = TRUE)
m <- lapply(c({formulas}), lm, data = d)
f <- lapply(c({formulas}), feols, data = d)
time <- function(call) {{
  eval(call)
  cat(median(replicate({rounds}, sum(system.time(eval(call), FALSE)[1:2]))), "\\n")
}}
for (format in c("latex", "html", "markdown"))
  time(quote(capture.output(cat(tinytable::save_tt(modelsummary(m, stars = TRUE), format)))))
time(quote(etable(f, tex = TRUE)))
"""


def formulas(size: Size) -> list[str]:
    return ["y ~ x0", "y ~ a + x0 + x1", size.formula]


def table_rows(label: str, size: Size, frame, folder: Path, rounds: int):
    script = R_TABLES.format(formulas=", ".join(formulas(size)), rounds=rounds)
    (folder / "tables.R").write_text(script)
    printed = subprocess.check_output(["Rscript", "tables.R"], cwd=folder, text=True)
    *in_modelsummary, in_etable = map(float, printed.split())
    for (name, method), theirs in zip(FORMATS.items(), in_modelsummary, strict=True):
        ours = seconds(
            lambda fits, method=method: getattr(lmcheck.table(fits), method)(),
            lambda: [our_fit(formula, frame) for formula in formulas(size)],
            0.3 * rounds,
        )
        row = {"Input": label, "Format": name, "lmcheck (ms)": ms(ours), "modelsummary (ms)": ms(theirs)}
        row["Ratio"] = marked(ours / theirs, TARGET)
        if name == "latex":
            row |= {"etable (ms)": ms(in_etable), "Ratio to etable": marked(ours / in_etable, TARGET)}
        yield row


def commands(size: Size) -> dict[str, tuple[list[str], str]]:
    """For each job, lmcheck's arguments and the R that prints the same from the data ``d``."""
    model, fit = ["data.csv", size.formula], f"lm({size.formula}, d)"
    means = f'emmeans::emmeans({fit}, "a")'
    return {
        "table": (
            ["table", "data.csv", *formulas(size)],
            f'modelsummary::modelsummary(lapply(c({", ".join(formulas(size))}), lm, data = d), "markdown")',
        ),
        "effect-sizes": (["effect-sizes", *model], f"effectsize::eta_squared(car::Anova({fit}))"),
        "means --control": (
            ["means", *model, "a", "--control", "a00"],
            f'summary(emmeans::contrast({means}, "trt.vs.ctrl"), adjust = "mvt", infer = TRUE)',
        ),
        "means --contrast": (
            ["means", *model, "a", "--contrast", "poly"],
            f'summary(emmeans::contrast({means}, "poly"), infer = TRUE)',
        ),
        "fixed-effects": (
            ["fixed-effects", "data.csv", EVENT_STUDY],
            f"lapply(fixest::fixef(fixest::feols({EVENT_STUDY}, d)), head, 20)",
        ),
    }


def process_seconds(command: list[str], folder: Path) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return spent() - before


def command_rows(label: str, size: Size, folder: Path, rounds: int):
    for name, (arguments, in_r) in commands(size).items():
        script = f'd <- read.csv("data.csv", stringsAsFactors = TRUE); print({in_r})'
        ours, theirs = (
            min(process_seconds(command, folder) for _ in range(rounds))
            for command in ([sys.executable, "-m", "lmcheck", *arguments], ["Rscript", "-e", script])
        )
        times = {"lmcheck (ms)": ms(ours), "Rscript (ms)": ms(theirs), "Ratio": marked(ours / theirs, TARGET)}
        yield {"Input": label, "Subcommand": f"`{name}`", **times}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one round")
    parser.add_argument("--parts", nargs="+", choices=["table", "commands"], default=["table", "commands"])
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    rounds = 1 if arguments.quick else 3
    for label in arguments.sizes:
        size = SIZES[label]
        frame = size.frame().astype({"a": "category", "b": "category"})
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(Path(folder, "data.csv"), index=False)
            if "table" in arguments.parts:
                print_table(f"Three models, {label}", table_rows(label, size, frame, Path(folder), rounds))
            if "commands" in arguments.parts:
                print_table(f"Commands, {label}", command_rows(label, size, Path(folder), rounds))


if __name__ == "__main__":
    main()

"""Time `verify` on documents of many models, in each container and at two sizes.

    python benchmarks/documents.py [--quick]

Times are CPU seconds. "Growth" is the larger document's time for each model over the smaller one's, so 1 is
linear. The page has 100 kB of picture beside each model.
"""

import argparse
import base64
import html
import json
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import docx
import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

import lmcheck
from lmcheck.documents.containers import open_document

PROSE = "In 2019 the survey had 3 waves, and 41.5% of 1,204 people answered (see section 2.1)."
ROWS, COLUMNS, PICTURE = 500, 12, 75_000


def picture(rng):
    return base64.b64encode(rng.bytes(PICTURE)).decode()


def write_log(path, printouts, rng):
    path.write_text(f"\n{PROSE}\n".join(printouts), "utf-8")


def write_page(path, printouts, rng):
    sections = (
        f"<p>{PROSE}</p><pre><code>{html.escape(text)}</code></pre>"
        f'<img src="data:image/png;base64,{picture(rng)}">'
        for text in printouts
    )
    path.write_text(f"<!DOCTYPE html><html><body>{''.join(sections)}</body></html>", "utf-8")


def write_latex(path, printouts, rng):
    listings = (f"\\begin{{verbatim}}\n{text}\\end{{verbatim}}\n" for text in printouts)
    path.write_text(PROSE.replace("%", "\\%").join(listings), "utf-8")


def write_notebook(path, printouts, rng):
    outputs = (
        [
            {"output_type": "stream", "name": "stdout", "text": text.splitlines(keepends=True)},
            {"output_type": "display_data", "data": {"image/png": picture(rng)}},
        ]
        for text in printouts
    )
    cells = [{"cell_type": "code", "source": [], "outputs": each} for each in outputs]
    path.write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))


def write_word(path, printouts, rng):
    document = docx.Document()
    for text in printouts:
        document.add_paragraph(PROSE)
        document.add_paragraph(text)
    document.save(path)


def write_pdf(path, printouts, rng):
    with rc_context({"pdf.use14corefonts": True}), PdfPages(path) as pdf:
        for text in printouts:
            figure = Figure(figsize=(8, 11))
            figure.text(0.05, 0.4, text.expandtabs(), family="monospace", weight="medium", size=9)
            pdf.savefig(figure)


WRITERS = {
    "log": write_log,
    "html": write_page,
    "tex": write_latex,
    "ipynb": write_notebook,
    "docx": write_word,
    "pdf": write_pdf,
}


def timed(call):
    start = time.process_time()
    result = call()
    return time.process_time() - start, result


def measure(path, data, models):
    opening, _ = timed(partial(open_document, path))
    alone, _ = timed(partial(lmcheck.verify, path))
    with_data, audit = timed(partial(lmcheck.verify, path, data))
    assert audit.ok, audit
    assert len(audit.parts) == models
    page, _ = timed(partial(lmcheck.report, audit, path.with_name("marked.html")))
    return opening, alone, with_data, page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="5 and 20 models, not 50 and 200")
    sizes = (5, 20) if parser.parse_args().quick else (50, 200)
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(ROWS, COLUMNS)), columns=[f"x{k}" for k in range(COLUMNS)])
    chosen = (rng.choice(data.columns, rng.integers(2, 7), replace=False) for _ in range(sizes[-1]))
    printouts = [str(lmcheck.summary(lmcheck.lm(f"{y} ~ {' + '.join(xs)}", data))) for y, *xs in chosen]
    print("| Format | Models | MB | Opening | Without data | With data | Marked page | Growth |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for suffix, write in WRITERS.items():
            path, times = Path(folder, f"document.{suffix}"), []
            for models in (1, *sizes):  # the first pays for the imports
                write(path, printouts[:models], rng)
                times.append(measure(path, data, models))
            growth = sum(times[2]) / sizes[1] / (sum(times[1]) / sizes[0])
            figures = " | ".join(f"{each:.2f}" for each in (path.stat().st_size / 1e6, *times[2], growth))
            print(f"| .{suffix} | {sizes[1]} | {figures} |", flush=True)


if __name__ == "__main__":
    main()

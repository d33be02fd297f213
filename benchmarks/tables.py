"""Rows of figures, printed as the Markdown tables of benchmarks/README.md."""

from collections.abc import Iterable

import pandas as pd

Row = dict[str, object]


def ms(seconds: float) -> str:
    return f"{seconds * 1e3:,.0f}" if seconds >= 0.1 else f"{seconds * 1e3:.3g}"


def marked(ratio: float, target: float | None) -> str:
    return f"{ratio:.2f}" + (" **missed**" if target is not None and ratio > target else "")


def against(ratio: float, target: float | None) -> Row:
    return {"Ratio": marked(ratio, target), "Target": "" if target is None else f"{target:g}"}


def is_chosen(label: str, words: list[str] | None) -> bool:
    """Whether a row's label holds any of these words. Commas and spaces do not count, and x stands for ×."""

    def plain(text: str) -> str:
        return text.lower().replace("×", "x").replace(",", "").replace(" ", "")

    return not words or any(plain(word) in plain(label) for word in words)


def print_table(title: str, rows: Iterable[Row]) -> None:
    table = pd.DataFrame(rows).fillna("")
    if not table.empty:
        lines = [list(table.columns), ["---"] * table.shape[1], *table.to_numpy().tolist()]
        text = "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)
        print(f"\n### {title}\n\n{text}", flush=True)

"""A panel, the look that all panels share, and the two ways of drawing them."""

import io
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter
from PIL import Image

from lmcheck.core.design import Design
from lmcheck.errors import InputError
from lmcheck.manual import Statistics
from lmcheck.writing.prose import shortened

INK, GREY, BLUE, PALE, RED, SHADE = "#1d2733", "#77828f", "#1f5c99", "#dde8f3", "#b5402a", "#f3d3c9"
HALF, FULL = 3.2, 6.4  # widths, in inches
DPI = 170
_MOST_LEVELS_NAMED = 16
_LEFT, _RIGHT, _TOP, _BOTTOM = 0.68, 0.16, 0.32, 0.45  # margins, in inches


def lettering(size: float = 8, colour: str = INK) -> dict[str, Any]:
    """For every text, since matplotlib would read `$` in a name as maths."""
    return {"parse_math": False, "usetex": False, "fontsize": size, "color": colour}


class NothingToPlotError(InputError):
    """The model lacks what a plot would show."""


@dataclass(frozen=True)
class PlotRequest:
    design: Design
    statistics: Statistics
    alpha: float = 0.05
    terms: Sequence[str] | None = None
    labels: Mapping[Any, str] = field(default_factory=dict)
    brief: bool = False  # a report has room for fewer panels

    def label(self, name: str, width: int) -> str:
        return shortened(self.labels.get(name, name), width)


@dataclass(frozen=True)
class PlotPanel:
    title: str
    draw: Callable[[Axes], None]
    width: float = HALF
    height: float = 2.5
    fitted_margins: bool = False  # names on an axis need measuring, which doubles the time to draw

    def fill(self, axes: Axes) -> None:
        axes.set_facecolor("white")
        axes.grid(False)
        for side, spine in axes.spines.items():
            spine.set(visible=side in ("left", "bottom"), color=GREY, linewidth=0.6)
        axes.tick_params(labelsize=7.5, color=GREY, labelcolor=INK, length=2.5, width=0.6, pad=2)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6 if self.width == HALF else 9, steps=[1, 2, 5, 10]))
            formatter = ScalarFormatter(useMathText=False, usetex=False)
            formatter.set_powerlimits((-4, 5))
            axis.set_major_formatter(formatter)
            axis.get_offset_text().set_fontsize(7)
        # A stated height spares matplotlib from measuring the axes to place the title.
        axes.set_title(self.title, y=1, pad=10, fontweight="bold", **lettering(9))
        self.draw(axes)

    def png(self) -> bytes:
        """This panel alone."""
        figure = Figure((self.width, self.height), DPI, facecolor="white")
        canvas = FigureCanvasAgg(figure)
        self.fill_figure(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
        image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())  # type: ignore[no-untyped-call]
        content = io.BytesIO()
        image.convert("RGB").save(content, "png", dpi=(DPI, DPI))
        return content.getvalue()

    def fill_figure(self, figure: Figure) -> None:
        """Within set margins, since a layout engine would draw everything twice."""
        width, height = figure.get_size_inches()
        figure.set_layout_engine("none")
        axes = figure.add_axes(
            (_LEFT / width, _BOTTOM / height, 1 - (_LEFT + _RIGHT) / width, 1 - (_TOP + _BOTTOM) / height)
        )
        self.fill(axes)
        if self.fitted_margins:
            _fit_margins(figure, axes)
        else:
            axes.xaxis.set_label_coords(0.5, -0.24 / (height - _TOP - _BOTTOM))
            axes.yaxis.set_label_coords(-0.5 / (width - _LEFT - _RIGHT), 0.5)


def _fit_margins(figure: Figure, axes: Axes) -> None:
    """Move the left and bottom edges, so that the names along them are whole."""
    box = axes.get_position()
    names = [
        [label.get_window_extent().transformed(figure.transFigure.inverted()) for label in labels]
        for labels in (axes.get_yticklabels(), axes.get_xticklabels())
    ]
    room = (0.3 if axes.get_ylabel() else 0.12) / figure.get_figwidth()
    left = max(box.x0, room + max((name.width for name in names[0]), default=0))
    bottom = max(box.y0, 0.3 / figure.get_figheight() + max((name.height for name in names[1]), default=0))
    axes.set_position((left, bottom, box.x1 - left, box.y1 - bottom))


class _SelfShowing(Figure):
    """A notebook shows a plain Figure only once pyplot has been used."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png")
        return content.getvalue()


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    panels: Sequence[PlotPanel]
    omitted: str = ""  # what there was no room for

    def figure(self) -> Figure:
        """All the panels on a grid."""
        count = len(self.panels)
        across = math.ceil(math.sqrt(count)) if count != 3 else 3
        down = math.ceil(count / across)
        first = self.panels[0]
        zoom = 1.4 if count == 1 and first.width == HALF else 1.1
        size = (zoom * across * first.width, zoom * down * max(panel.height for panel in self.panels))
        figure = _SelfShowing(size, facecolor="white")
        if count == 1 and first.width == FULL and not (first.fitted_margins or self.omitted):
            first.fill_figure(figure)
            return figure
        figure.set_layout_engine("constrained")
        grid = figure.add_gridspec(down, across)
        for place, panel in enumerate(self.panels):
            panel.fill(figure.add_subplot(grid[place]))
        if self.omitted:
            figure.supxlabel(f"{self.omitted} Choose others with terms=.", **lettering())
        return figure


def label_axes(axes: Axes, x: str, y: str = "") -> None:
    axes.set_xlabel(x, **lettering())
    axes.set_ylabel(y, **lettering())


def name_levels(axes: Axes, levels: Sequence[str]) -> None:
    """Along the x axis, at 0, 1 and so on."""
    named = range(0, len(levels), -(-len(levels) // _MOST_LEVELS_NAMED))
    names = [shortened(levels[level], 12) for level in named]
    crowded = len(names) * (1 + max(map(len, names))) > 36
    axes.set_xticks(named, names, rotation=90 * crowded, **lettering(7.5))
    axes.set_xlim(-0.6, len(levels) - 0.4)

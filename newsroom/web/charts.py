"""Charts, laid out here and drawn as SVG by `templates/charts/chart.html`.

Positions are percentages, so a chart fits any width while its text keeps its size. Series differ
in shape as well as colour, and every chart carries its figures as a table. A page that shows one
includes the template `with chart=...` and links `css/charts.css`.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

MAX_LABELS = 5  # along the bottom; as many as a phone has room for
MAX_MARKERS = 40  # on one line
MARKERS = (  # circle, square, triangle, diamond
    "M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "M-3.5-3.5h7v7h-7z",
    "M0-5 5 4H-5z",
    "M0-5 5 0 0 5-5 0z",
)

Format = Callable[[float], str]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percentage(share: float) -> str:
    return f"{share:.0%}"


@dataclass(frozen=True)
class Series:
    name: str
    values: Sequence[float | None]  # one for each label; None leaves a gap


@dataclass(frozen=True)
class Mark:
    """A point, a bar, or a line segment from `x`, `y` to `x2`, `y2`."""

    x: str = "0"
    y: str = "0"
    x2: str = ""
    y2: str = ""
    width: str = ""
    height: str = ""
    text: str = ""


@dataclass(frozen=True)
class DrawnSeries:
    name: str
    style: int  # which colour, dash, marker and hatching
    marks: list[Mark]
    lines: Sequence[Mark] = ()

    @property
    def marker(self) -> str:
        return MARKERS[self.style]


@dataclass(frozen=True)
class Chart:
    shape: str  # "lines", "columns" or "bars"
    title: str
    note: str
    series: list[DrawnSeries]
    x_labels: list[Mark]
    y_labels: list[Mark]
    header: list[str]
    rows: list[list[str]]
    is_empty: bool
    height: int = 180  # pixels


@dataclass(frozen=True)
class ChartTable:
    """What a chart shows. Its scale begins at zero, so values are never negative."""

    title: str
    axis: str  # what the labels are, such as "Day"
    labels: Sequence[str]
    series: Sequence[Series]  # up to four
    format: Format = number
    top: float | None = None  # of the scale, if it is fixed
    note: str = ""
    details: Sequence[Series] = ()  # further columns for the table alone

    def lines(self) -> Chart:
        ticks = self._ticks()
        drawn = []
        for style, series in enumerate(self.series):
            points = [
                None
                if value is None
                else Mark(self._x_position(at + 0.5), _css_percent(1 - value / ticks[-1]), text=tip)
                for at, value, tip in self._points(series)
            ]
            lines = [Mark(a.x, a.y, b.x, b.y) for a, b in pairwise(points) if a and b]
            markers = [point for point in points if point]
            step = math.ceil(len(markers) / MAX_MARKERS) or 1
            drawn.append(DrawnSeries(series.name, style, markers[::step], lines))
        return self._vertical_chart("lines", drawn, ticks)

    def columns(self) -> Chart:
        """Vertical bars, side by side where there are several series."""
        ticks = self._ticks()
        width = 0.8 / len(self.series)
        drawn = []
        for style, series in enumerate(self.series):
            marks = [
                Mark(
                    self._x_position(at + 0.1 + style * width),
                    _css_percent(1 - value / ticks[-1]),
                    width=self._x_position(width),
                    height=_css_percent(value / ticks[-1]),
                    text=tip,
                )
                for at, value, tip in self._points(series)
                if value
            ]
            drawn.append(DrawnSeries(series.name, style, marks))
        return self._vertical_chart("columns", drawn, ticks)

    def bars(self) -> Chart:
        """Horizontal bars under their names, for labels that are words."""
        name, bar, gap = 18, 13, 10  # heights in pixels
        row = name + bar * len(self.series) + gap
        top = self._max_value() or 1
        drawn = []
        for style, series in enumerate(self.series):
            marks = [
                Mark(
                    y=str(at * row + name + style * bar),
                    width=_css_percent(value / top),
                    height=str(bar - 3),
                    text=self.format(value),
                )
                for at, value, _tip in self._points(series)
                if value is not None
            ]
            drawn.append(DrawnSeries(series.name, style, marks))
        names = [Mark(y=str(at * row), text=label) for at, label in enumerate(self.labels)]
        return self._chart("bars", drawn, [], names, height=row * len(self.labels))

    def _points(self, series: Series) -> list[tuple[int, float | None, str]]:
        """Each value with its place and its tool tip. A diverged loss is a gap."""
        values = [_finite(value) for value in series.values]
        return [
            (at, value, f"{label}, {series.name}: {_cell(value, self.format)}")
            for at, (label, value) in enumerate(zip(self.labels, values, strict=True))
        ]

    def _x_position(self, place: float) -> str:
        return _css_percent(place / len(self.labels))

    def _max_value(self) -> float:
        values = (_finite(value) or 0 for series in self.series for value in series.values)
        return max(values, default=0)

    def _ticks(self) -> list[float]:
        """Round values from zero to the top of the scale."""
        peak = max(self.top or 0, self._max_value()) or 1
        unit = 10.0 ** math.floor(math.log10(peak / 5))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times * 5 >= peak)
        counts = all(isinstance(value, int) for each in self.series for value in each.values)
        step = max(step, 1) if counts else step
        return [step * index for index in range(math.ceil(round(peak / step, 9)) + 1)]

    def _vertical_chart(self, shape: str, drawn: list[DrawnSeries], ticks: list[float]) -> Chart:
        step = math.ceil(len(self.labels) / MAX_LABELS) or 1
        shown = range(len(self.labels) - 1, -1, -step)  # the latest always has its label
        x_labels = [Mark(x=self._x_position(at + 0.5), text=self.labels[at]) for at in shown]
        y_labels = [
            Mark(y=_css_percent(1 - tick / ticks[-1]), text=self.format(tick)) for tick in ticks
        ]
        return self._chart(shape, drawn, x_labels, y_labels)

    def _chart(
        self, shape: str, drawn: list[DrawnSeries], x: list[Mark], y: list[Mark], height: int = 180
    ) -> Chart:
        columns = [(series, self.format) for series in self.series]
        columns += [(series, number) for series in self.details]
        header = [self.axis, *(series.name for series, _format in columns)]
        rows = [
            [label, *(_cell(series.values[at], format) for series, format in columns)]
            for at, label in enumerate(self.labels)
        ]
        is_empty = not any(series.marks for series in drawn)
        return Chart(shape, self.title, self.note, drawn, x, y, header, rows, is_empty, height)


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _cell(value: float | None, format: Format) -> str:
    return "–" if (value := _finite(value)) is None else format(value)


def _css_percent(share: float) -> str:
    return f"{100 * share:.2f}%"

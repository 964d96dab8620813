"""Charts as inline SVG in a captioned figure.

Series differ in marker and dash as well as in colour, and the colours (Okabe and Ito's) stay apart for
colour-blind readers. Each chart gives screen readers its values. Missing values (None, NaN) are left out.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

Format = Callable[[float], str]

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")
_MARKERS = (
    "m-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.4l4.2 7.6h-8.4z",
    "m0-4.6l4.6 4.6l-4.6 4.6l-4.6-4.6z",
    "m0 4.4l4.2-7.6h-8.4z",
)
_LETTER_WIDTH = 6.8  # of the 12px labels, on the generous side
_LONGEST_LABEL = 36


@dataclass(frozen=True)
class Series:
    name: str
    x: Sequence[float]
    y: Sequence[float | None]


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    start: float
    end: float
    log: bool = False

    def __call__(self, value: float) -> float:
        low, high, at = map(math.log if self.log else float, (self.low, self.high, value))
        share = (at - low) / (high - low) if high > low else 0.5
        return round(self.start + share * (self.end - self.start), 1)


def _plain(value: float) -> str:
    return f"{round(value, 3):z,g}"


def line_chart(
    series: Sequence[Series],
    *,
    title: str,
    x_label: str,
    y_label: str,
    x_format: Format = _plain,
    y_format: Format = _plain,
    x_ticks: Sequence[float] | None = None,
    y_range: tuple[float, float] | None = None,
    log_x: bool = False,
    reference: tuple[float, str] | None = None,
    width: int = 640,
    height: int = 320,
) -> Markup:
    """Lines through points. The y axis covers at least `y_range`; `reference` is a labelled level."""
    drawn = [[(x, _known(y)) for x, y in zip(line.x, line.y, strict=True)] for line in series]
    xs = [x for line in drawn for x, _ in line]
    ys = [y for line in drawn for _, y in line if y is not None]
    if not ys:
        return _empty(title)
    y_ticks = round_ticks([*ys, *(y_range or ()), *(reference[:1] if reference else ())])
    x_ticks = x_ticks or (sorted(set(xs)) if log_x else round_ticks(xs))
    left = 34 + _LETTER_WIDTH * max(len(y_format(tick)) for tick in y_ticks)
    right, bottom = width - 18, height - 44
    across = _Axis(min(*x_ticks, *xs), max(*x_ticks, *xs), left + 8, right, log_x)
    up = _Axis(y_ticks[0], y_ticks[-1], bottom, 10)

    parts = []
    for tick in y_ticks:
        parts.append(_rule(left, up(tick), right, up(tick), "axis" if tick == 0 else "grid"))
        parts.append(_text(left - 6, up(tick) + 4, y_format(tick), "end"))
    for tick in x_ticks:
        parts.append(_rule(across(tick), bottom, across(tick), bottom + 4, "axis"))
        parts.append(_text(across(tick), bottom + 18, x_format(tick)))
    parts.append(_text((left + right) / 2, height - 6, x_label))
    parts.append(Markup('<g transform="rotate(-90)">{}</g>').format(_text(-bottom / 2 - 5, 12, y_label)))
    if reference:
        parts.append(_rule(left, up(reference[0]), right, up(reference[0]), "reference"))
        parts.append(_text(left + 4, up(reference[0]) - 4, reference[1], "start"))
    for index, line in enumerate(drawn):
        for _, run in groupby(line, key=lambda point: point[1] is None):
            points = [(across(x), up(y)) for x, y in run if y is not None]
            parts.append(_stroke(index, points, points))

    values = "; ".join(
        f"{named.name}: " + ", ".join(f"{y_format(y)} at {x_format(x)}" for x, y in line if y is not None)
        for named, line in zip(series, drawn, strict=True)
    )
    keys = [(_stroke(at, [(0, 7), (30, 7)], [(15, 7)]), line.name) for at, line in enumerate(series)]
    return _figure(title, f"{y_label} against {x_label}. {values}", parts, keys, width, height)


def bar_chart(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    *,
    title: str,
    value_label: str,
    value_format: Format = _plain,
    value_range: tuple[float, float] | None = None,
    reference: tuple[float, str] | None = None,
    width: int = 640,
) -> Markup:
    """Horizontal bars from zero: for each label, one bar from each series, with its value beside it."""
    bars = [
        (row, index, f"{label}, {name}" if len(series) > 1 else label, known)
        for index, (name, values) in enumerate(series.items())
        for row, (label, value) in enumerate(zip(labels, values, strict=True))
        if (known := _known(value)) is not None
    ]
    if not bars:
        return _empty(title)
    lengths = [value for *_, value in bars]
    ticks = round_ticks([0, *lengths, *(value_range or ()), *(reference[:1] if reference else ())])
    shown = [label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…" for label in labels]
    left = 10 + _LETTER_WIDTH * max(map(len, shown))
    margin = 8 + _LETTER_WIDTH * max(len(value_format(value)) for value in [*lengths, *ticks])
    across = _Axis(ticks[0], ticks[-1], left + (margin if ticks[0] < 0 else 0), width - margin)
    top, thickness = (20 if reference else 4), 15
    pitch = thickness * len(series) + 9
    bottom = top + pitch * len(labels)

    parts = []
    for tick in ticks:
        parts.append(_rule(across(tick), top, across(tick), bottom, "axis" if tick == 0 else "grid"))
        parts.append(_text(across(tick), bottom + 16, value_format(tick)))
    parts.append(_text((across.start + across.end) / 2, bottom + 36, value_label))
    parts += [_text(left - 8, top + pitch * (row + 0.5) + 4, label, "end") for row, label in enumerate(shown)]
    if reference:
        parts.append(_rule(across(reference[0]), top - 2, across(reference[0]), bottom, "reference"))
        parts.append(_text(across(reference[0]), top - 7, reference[1]))
    for row, index, _, value in bars:
        y, (start, end) = top + pitch * row + thickness * index + 5, sorted((across(0), across(value)))
        parts.append(_bar(index, start, y, end - start, thickness - 2))
        x, anchor = (start - 4, "end") if value < 0 else (end + 4, "start")
        parts.append(_text(x, y + 11, value_format(value), anchor))

    values = "; ".join(f"{name}: {value_format(value)}" for _, _, name, value in bars)
    keys = [(_bar(index, 8, 1, 22, 12), name) for index, name in enumerate(series)]
    return _figure(title, f"{value_label}. {values}", parts, keys, width, bottom + 42)


def round_ticks(values: Sequence[float], about: int = 5) -> list[float]:
    """Evenly spaced round numbers that cover the values."""
    low, high = min(values), max(values)
    if math.isclose(low, high, abs_tol=1e-12):
        low, high = min(low, 0), max(high, 0) if abs(high) > 1e-12 else 1
    rough = (high - low) / about
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough * (1 - 1e-9))
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [float(f"{multiple * step:.12g}") for multiple in range(first, last + 1)]


def _known(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def _rule(x1: float, y1: float, x2: float, y2: float, kind: str) -> Markup:
    return Markup('<path class="{}" d="M{:.1f} {:.1f}L{:.1f} {:.1f}"/>').format(kind, x1, y1, x2, y2)


def _text(x: float, y: float, words: str, anchor: str = "middle") -> Markup:
    return Markup('<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>').format(x, y, anchor, words)


def _stroke(index: int, line: Sequence[tuple[float, float]], marks: Sequence[tuple[float, float]]) -> Markup:
    if not line:
        return Markup()
    return Markup(
        '<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" '
        'stroke-dasharray="{dash}"/><path d="{marks}" fill="{colour}"/>'
    ).format(
        points=" ".join(f"{x},{y}" for x, y in line),
        colour=_COLOURS[index % len(_COLOURS)],
        dash=_DASHES[index % len(_DASHES)],
        marks="".join(f"M{x} {y}{_MARKERS[index % len(_MARKERS)]}" for x, y in marks),
    )


def _bar(index: int, x: float, y: float, width: float, height: float) -> Markup:
    # Every other series is pale, so that neighbours differ on a black-and-white printer too.
    return Markup(
        '<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{}" fill="{colour}" stroke="{colour}" '
        'fill-opacity="{}"/>'
    ).format(x, y, width, height, 0.35 if index % 2 else 0.9, colour=_COLOURS[index % len(_COLOURS)])


def _figure(
    title: str,
    description: str,
    parts: Iterable[Markup],
    keys: Sequence[tuple[Markup, str]],
    width: float,
    height: float,
) -> Markup:
    key = Markup('<li><svg width="30" height="14" aria-hidden="true">{}</svg> {}</li>')
    legend = Markup('<ul class="legend">{}</ul>').format(Markup().join(key.format(*item) for item in keys))
    return Markup(
        '<figure class="chart" style="max-width:{width}px"><figcaption>{title}</figcaption>'
        '<svg role="img" aria-label="{title}" viewBox="0 0 {width} {height}"><desc>{description}</desc>'
        "{parts}</svg>{legend}</figure>"
    ).format(
        title=title,
        description=description,
        width=width,
        height=height,
        parts=Markup().join(parts),
        legend=legend if len(keys) > 1 else "",
    )


def _empty(title: str) -> Markup:
    return Markup(
        '<figure class="chart"><figcaption>{}</figcaption><p class="muted">Nothing to draw.</p></figure>'
    ).format(title)

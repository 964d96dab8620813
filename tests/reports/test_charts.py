from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from essaymark.reports.charts import Series, bar_chart, line_chart, round_ticks
from essaymark.reports.figures import number, percent

HOSTILE = '"><script>alert(1)</script>'
values = st.lists(st.floats(-1e6, 1e6) | st.sampled_from([None, float("nan"), 0.0]), min_size=1, max_size=6)


def lines(*series):
    return ElementTree.fromstring(line_chart(series, title=HOSTILE, x_label="x", y_label="y"))


@given(st.lists(st.floats(-1e6, 1e6).map(lambda value: round(value, 4)), min_size=1))
def test_ticks_cover_the_values(numbers):
    ticks = round_ticks(numbers)
    assert ticks[0] - 1e-3 <= min(numbers) <= max(numbers) <= ticks[-1] + 1e-3
    assert 2 <= len(set(ticks)) == len(ticks) <= 8


@given(values)
def test_any_values_and_names_make_well_formed_charts(numbers):
    line = Series(HOSTILE, range(len(numbers)), numbers)
    bars = bar_chart([HOSTILE] * len(numbers), {HOSTILE: numbers, "b": numbers}, title="t", value_label="v")
    for chart in (lines(line, line), ElementTree.fromstring(bars)):
        assert chart.find(".//script") is None
        assert "nan" not in ElementTree.tostring(chart, encoding="unicode")


def test_a_line_rises_with_its_values_and_breaks_at_a_gap():
    chart = lines(Series("a", [1, 2, 3, 4], [0, 1, None, 2]))
    first, second = (
        [tuple(map(float, point.split(","))) for point in line.get("points").split()]
        for line in chart.iter("polyline")
    )
    assert first[0][1] - first[1][1] == pytest.approx(first[1][1] - second[0][1], abs=0.2)
    assert first[0][1] > first[1][1]
    assert "2 at 4" in chart.find(".//desc").text


def test_series_differ_by_more_than_colour():
    chart = lines(*(Series(name, [1, 2], [1, 2]) for name in "abcd"))
    assert len({line.get("stroke-dasharray") for line in chart.iter("polyline")}) == 4
    assert len(chart.findall(".//li")) == 4


def test_bars_are_in_proportion_on_either_side_of_zero():
    chart = ElementTree.fromstring(bar_chart(["a", "b"], {"s": [-1, 3]}, title="t", value_label="v"))
    (left, short), (zero, long) = (
        (float(bar.get("x")), float(bar.get("width"))) for bar in chart.iter("rect")
    )
    assert (left + short, long) == pytest.approx((zero, 3 * short), abs=0.4)


def test_figures_have_no_negative_zero_and_show_what_is_missing():
    shown = [percent(share, signed=True) for share in (-0.0001, 0.104, -0.02, None)]
    assert shown == ["0.0%", "+10.4%", "-2.0%", "–"]
    assert number(float("nan")) == "–"

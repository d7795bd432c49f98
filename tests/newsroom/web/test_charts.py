import math

import pytest
from django.template.loader import render_to_string

from newsroom.web.charts import ChartTable, Series, percentage


def figures(*values, **options):
    labels = [f"<{at}>" for at in range(len(values))]
    return ChartTable("Loss", "Epoch", labels, [Series("Training", values)], **options)


def test_a_line_breaks_at_a_gap_and_the_table_says_so():
    chart = figures(1.0, 0.5, None, 0.0, math.nan, top=1, format=percentage).lines()
    [line] = chart.series[0].lines
    assert (line.x, line.y, line.x2, line.y2) == ("10.00%", "0.00%", "30.00%", "50.00%")
    assert [row[1] for row in chart.rows] == ["100%", "50%", "–", "0%", "–"]


@pytest.mark.parametrize(
    ("peak", "ticks"),
    [(1, "0 1"), (7, "0 2 4 6 8"), (0.3, "0 0.1 0.2 0.3"), (12_000, "0 5,000 10,000 15,000")],
)
def test_the_scale_has_round_steps_and_counts_stay_whole(peak, ticks):
    assert [label.text for label in figures(peak).columns().y_labels] == ticks.split()


@pytest.mark.parametrize("shape", ["lines", "columns", "bars"])
def test_every_shape_renders_its_labels_as_text_and_copes_with_nothing(shape):
    def html(*values):
        return render_to_string("charts/chart.html", {"chart": getattr(figures(*values), shape)()})

    assert '<th scope="row">&lt;1&gt;</th><td>2</td>' in html(1, 2)
    assert "<1>" not in html(1, 2)
    assert "Nothing to show" in html()
    assert "Nothing to show" in html(None)

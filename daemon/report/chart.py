"""The chart of the last weeks."""

from collections.abc import Sequence
from datetime import tzinfo
from io import BytesIO

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hamkeep.daemon.report.counting import Tally
from hamkeep.daemon.report.formatting import day

# Mid tones on a transparent background suit light and dark mode. page.html repeats the colours.
_INK, _CAUGHT, _MISSED, _WRONGLY_MOVED = "#7d8590", "#3b8fd4", "#e0a030", "#e5484d"
# At this size the labels are legible at the width of a phone, and sharp on its screen.
_INCHES, _DPI = (4.6, 2.0), 240


def chart_png(weeks: Sequence[Tally], zone: tzinfo | None) -> bytes:
    figure = Figure(figsize=_INCHES, dpi=_DPI, layout="constrained")
    axes = figure.subplots()
    places, tops = range(len(weeks)), [0] * len(weeks)
    wrongly_moved = [week.confusion.false_positives for week in weeks]
    for colour, heights in (
        (_CAUGHT, [week.confusion.true_positives for week in weeks]),
        (_MISSED, [week.confusion.false_negatives for week in weeks]),
        (_WRONGLY_MOVED, wrongly_moved),
    ):
        bars = axes.bar(places, heights, 0.68, bottom=tops, color=colour)
        tops = [top + height for top, height in zip(tops, heights, strict=True)]
    # One lost message is too thin a slice to see, so its bar gets a number.
    labels = [str(number or "") for number in wrongly_moved]
    axes.bar_label(bars, labels, color=_WRONGLY_MOVED, fontweight="bold", padding=1)
    dated = places[::-3]
    axes.set_xticks(dated, [day(weeks[place].end, zone) for place in dated])
    axes.set_xlim(-0.6, len(weeks) - 0.3)
    axes.set_ylim(0, 1.15 * max(*tops, 3))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.tick_params(colors=_INK, length=0)
    axes.grid(axis="y", color=_INK, alpha=0.25, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    png = BytesIO()
    figure.savefig(png, format="png", transparent=True, metadata={"Software": None})
    return png.getvalue()

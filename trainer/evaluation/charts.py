"""The page's charts. They hold no text from any message."""

import base64
import io
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullLocator

from hamkeep.trainer.evaluation.comparisons.families import Families
from hamkeep.trainer.evaluation.comparisons.learning import Learning
from hamkeep.trainer.evaluation.comparisons.models import TITLES, Models
from hamkeep.trainer.evaluation.comparisons.tuning import Tuning
from hamkeep.trainer.evaluation.curves import Curves, Point
from hamkeep.trainer.evaluation.formatting import plain_percent
from hamkeep.trainer.evaluation.run import Evaluation

_STYLE = Path(__file__).parent / "templates/charts.mplstyle"
_PERCENT = FuncFormatter(lambda share, _: plain_percent(share))
_RANKING_ERROR = "ranking error (lower is better)"
_CHOSEN, _BEST_F1 = "chosen threshold", "best F1"


def draw_charts(evaluation: Evaluation) -> dict[str, str]:
    """Each chart as a data: URL, by name."""
    runs = {"replay": evaluation.replay, "cross-validation": evaluation.cross_validation}
    curves = {name: run.curves for name, run in runs.items() if run.curves}
    painters: dict[str, Callable[[Axes], None]] = {
        "precision_recall": partial(_precision_recall, curves),
        "roc": partial(_roc, curves),
        "sweep": partial(_sweep, next(iter(curves.values()))),
        "learning": partial(_learning, evaluation.learning),
        "families": partial(_families, evaluation.families),
        "vocabulary": partial(_tuning, evaluation.vocabulary, "words kept"),
        "regularisation": partial(_tuning, evaluation.regularisation, "strength (higher: simpler)"),
        "models": partial(_models, evaluation.models),
    }
    return {name: _picture(paint) for name, paint in painters.items()}


def _picture(paint: Callable[[Axes], None]) -> str:
    with style.context(_STYLE, after_reset=True):
        figure = Figure()
        paint(figure.subplots())
        figure.legend(loc="outside upper center", ncols=3)
        svg = io.BytesIO()
        figure.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}"


def _values(points: Sequence[Point], field: str) -> list[float]:
    return [float("nan") if (value := getattr(each, field)) is None else value for each in points]


def _trade_off(axes: Axes, runs: dict[str, Curves], x: str, y: str) -> None:
    for name, curves in runs.items():
        axes.plot(_values(curves.sweep, x), _values(curves.sweep, y), label=name)
    for label, marker, points in (
        (_CHOSEN, "o", [curves.chosen for curves in runs.values()]),
        (_BEST_F1, "x", [curves.best_f1 for curves in runs.values()]),
    ):
        place = _values(points, x), _values(points, y)
        axes.plot(*place, marker, color="black", markersize=7, label=label)
    axes.xaxis.set_major_formatter(_PERCENT)
    axes.yaxis.set_major_formatter(_PERCENT)


def _near_the_top(runs: dict[str, Curves], field: str) -> tuple[float, float]:
    """Limits that magnify the corner where a good filter lives, and keep the marks in view."""
    marks = [point for curves in runs.values() for point in (curves.chosen, curves.best_f1)]
    gap = max(0.05, *(2 * (1 - (getattr(point, field) or 0)) for point in marks))
    return max(0, 1 - gap), 1 + min(gap, 1) / 30


def _precision_recall(runs: dict[str, Curves], axes: Axes) -> None:
    _trade_off(axes, runs, "recall", "precision")
    axes.set(xlabel="recall: spam caught", xlim=_near_the_top(runs, "recall"))
    axes.set(ylabel="precision", ylim=_near_the_top(runs, "precision"))


def _roc(runs: dict[str, Curves], axes: Axes) -> None:
    axes.set_xscale("symlog", linthresh=0.001)
    _trade_off(axes, runs, "ham_loss", "recall")
    axes.set(xlabel="good mail moved", xlim=(-0.0001, 1))
    axes.set(ylabel="spam caught", ylim=_near_the_top(runs, "recall"))


def _sweep(curves: Curves, axes: Axes) -> None:
    shifts = _values(curves.sweep, "shift")
    for field, label in (("precision", "precision"), ("recall", "recall"), ("f1", "F1")):
        axes.plot(shifts, _values(curves.sweep, field), label=label)
    axes.axvline(0, color="black", label=_CHOSEN)
    axes.axvline(curves.best_f1.shift, color="black", linestyle=":", label=_BEST_F1)
    axes.set(xlabel="threshold, relative to the chosen one (higher: stricter)", ylim=(0, 1.03))
    axes.yaxis.set_major_formatter(_PERCENT)


def _steps_across(axes: Axes, values: Sequence[float], xlabel: str, ylabel: str) -> None:
    axes.set(xscale="log", xlabel=xlabel, ylabel=ylabel)
    axes.set_xticks(values, [f"{value:,g}" for value in values])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(_PERCENT)
    axes.set_ylim(0, max(axes.get_ylim()[1] if axes.dataLim.y1 else 0, 0.0001))


def _learning(learning: Learning, axes: Axes) -> None:
    sizes = [trial.messages for trial in learning.validation]
    for label, trials in (
        ("validation: other mail", learning.validation),
        ("training: mail it learned", learning.training),
    ):
        axes.plot(sizes, [trial.error_rate for trial in trials], "o-", label=label, clip_on=False)
    _steps_across(axes, sizes, "messages learned from", "messages misjudged")


def _tuning(tuning: Tuning, xlabel: str, axes: Axes) -> None:
    errors = [trial.ranking_error for trial in tuning.trials]
    by_fold = [trial.ranking_error_by_fold for trial in tuning.trials]
    axes.plot(tuning.values, errors, "o-", label="mean", clip_on=False)
    lowest, highest = list(map(min, by_fold)), list(map(max, by_fold))
    axes.fill_between(tuning.values, lowest, highest, alpha=0.15, label="best to worst fold")
    in_use = tuning.values[tuning.trials.index(tuning.in_use)]
    axes.axvline(in_use, color="black", label="in use")
    _steps_across(axes, tuning.values, xlabel, _RANKING_ERROR)


def _models(models: Models, axes: Axes) -> None:
    sizes = [ranking[0].messages for ranking in models.rankings]
    for (name, title), marker in zip(TITLES.items(), "os^vD", strict=False):
        trials = [each for ranking in models.rankings for each in ranking if each.name == name]
        errors = [trial.ranking_error for trial in trials]
        axes.plot(sizes, errors, marker=marker, label=title, clip_on=False)
    axes.set_yscale("symlog", linthresh=0.001, linscale=0.5)
    _steps_across(axes, sizes, "messages learned from", _RANKING_ERROR)


def _families(families: Families, axes: Axes) -> None:
    names = [f"without {trial.name}" for trial in families.without]
    axes.barh(names, [trial.ranking_error for trial in families.without], height=0.55)
    axes.axvline(families.every.ranking_error, color="black", label="with all families")
    axes.invert_yaxis()
    axes.set(xlabel=_RANKING_ERROR, xlim=(0, None))
    axes.locator_params(axis="x", nbins=5)
    axes.xaxis.set_major_formatter(_PERCENT)

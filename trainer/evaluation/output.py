"""An evaluation as a summary for the terminal, as JSON and as a page."""

import json
from dataclasses import asdict

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from hamkeep.trainer.evaluation.charts import draw_charts
from hamkeep.trainer.evaluation.comparisons import baselines
from hamkeep.trainer.evaluation.comparisons.models import TITLES
from hamkeep.trainer.evaluation.formatting import fine_percent, plain_percent, span
from hamkeep.trainer.evaluation.made_up_mail import KINDS
from hamkeep.trainer.evaluation.run import Evaluation
from hamkeep.trainer.metrics import percent

FORMAT_VERSION = 1


def as_json(evaluation: Evaluation) -> str:
    document = {"format": FORMAT_VERSION, **asdict(evaluation)}
    return json.dumps(document, indent=1, allow_nan=False) + "\n"


def as_summary(evaluation: Evaluation) -> str:
    return _render("summary.txt", evaluation)


def as_page(evaluation: Evaluation) -> str:
    charts = draw_charts(evaluation)
    return _render(
        "page.html", evaluation, charts=charts, titles=TITLES, kinds=KINDS, baselines=baselines
    )


def _render(template: str, evaluation: Evaluation, **more: object) -> str:
    templates = Environment(
        loader=PackageLoader("hamkeep.trainer.evaluation"),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(
        percent=percent,
        fine_percent=fine_percent,
        plain_percent=plain_percent,
        span=span,
        number="{:,}".format,
    )
    runs = {
        "Replay": evaluation.replay,
        "Cross-validation": evaluation.cross_validation,
        "Test set": evaluation.test,
    }
    figures = {title: run.figures for title, run in runs.items() if run}
    return templates.get_template(template).render(vars(evaluation), runs=figures, **more)

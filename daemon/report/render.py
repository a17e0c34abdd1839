"""Reports as text and as HTML, from the templates."""

from base64 import b64encode
from collections.abc import Sequence
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from hamkeep.config.schema import Config
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.report import formatting, listings, sections
from hamkeep.daemon.report.contents import Report, last_seven_days
from hamkeep.daemon.report.problems import problems_in
from hamkeep.daemon.report.timetable import zone_of

_TEXT_WIDTH = 72


def current_text(state: AccountState) -> str:
    """The account's last seven days."""
    return as_text(last_seven_days(state))


def as_text(report: Report) -> str:
    return fill("report.txt", report.config, report=report, limit=None)


def as_html(reports: Sequence[Report]) -> str:
    """One page, with the charts inside."""
    charts = [f"data:image/png;base64,{b64encode(chart_of(each)).decode()}" for each in reports]
    pages = list(zip(reports, charts, strict=True))
    return fill("report.html", reports[0].config, reports=pages, limit=None)


def chart_of(report: Report) -> bytes:
    from hamkeep.daemon.report.chart import chart_png  # matplotlib is slow to load

    return chart_png(report.weeks, zone_of(report.config.report))


def fill(template: str, config: Config, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        sections=sections, listings=listings, problems_in=problems_in, width=_TEXT_WIDTH
    )
    environment.filters.update(
        day=partial(formatting.day, zone=zone_of(config.report)),
        defused=formatting.defused,
        percent=formatting.short_percent,
        number="{:,}".format,
        with_code=_with_code,
    )
    return environment.get_template(template).render(values).strip() + "\n"


def _with_code(text: str) -> Markup:
    """Escaped, with what stands in backticks set as code."""
    return Markup().join(
        Markup("<code>{}</code>").format(piece) if index % 2 else piece
        for index, piece in enumerate(text.split("`"))
    )

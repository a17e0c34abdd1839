"""Reports, digests and notices as messages. No stranger's text reaches a header."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage, MIMEPart
from email.policy import SMTP
from email.utils import make_msgid

from hamkeep.config.errors import UsageError
from hamkeep.config.schema import Config
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.formatting import OWN_SUBJECT, count
from hamkeep.daemon.report import contents, listings, render, sections
from hamkeep.daemon.report.problems import problem_of
from hamkeep.daemon.report.schedule import Mailing, moved_during
from hamkeep.daemon.report.timetable import zone_of

# Seven bits pass through any server unchanged.
_POLICY = SMTP.clone(cte_type="7bit")
_DOMAIN = "hamkeep.invalid"
_PLAIN_ADDRESS = re.compile(r"[\w+'=-]+(\.[\w+'=-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)
# In bytes as sent. Gmail hides the end of an HTML body at about 100 kB, some say sooner.
LARGEST_PAGE = 90_000
# More than this never fit, so they need not be rendered to find that out.
_MOST_ROWS = 1000


def new_id() -> str:
    # Left to itself, make_msgid looks this machine's name up in DNS.
    return make_msgid(domain=_DOMAIN)


def compose(state: AccountState, mailing: Mailing, message_id: str) -> EmailMessage | None:
    """None if there is nothing to say any more."""
    if mailing.kind == "weekly":
        report = contents.scheduled(state, mailing.start, mailing.end)
        return report_mail(state, report, message_id)
    if mailing.kind == "digest":
        lists = contents.digest(state, moved_during(state, mailing))
        title = f"{count(len(lists.moved), 'message')} moved to {lists.junk_folder}"
        message = _envelope(state, message_id, "digest", title)
        values = {"name": state.account.name, "title": title, "mailing": mailing, "lists": lists}
        _write_with_lists(message, "digest", state.config, values, lists)
        return message
    incident = state.store.incidents.lasting(mailing.kind)
    if incident is None:
        return None
    problem = problem_of(incident)
    message = _envelope(state, message_id, "notice", problem.title)
    _write(message, "notice", state.config, {"name": state.account.name, **problem._asdict()})
    return message


def report_mail(state: AccountState, report: contents.Report, message_id: str) -> EmailMessage:
    chart, chart_id = render.chart_of(report), new_id()
    message = _envelope(state, message_id, "weekly report", sections.headline(report).title)
    values = {"report": report, "reports": [(report, f"cid:{chart_id.strip('<>')}")]}
    page = _write_with_lists(message, "report", state.config, values, report.lists)
    page.add_related(chart, "image", "png", cid=chart_id, disposition="inline")
    return message


def _write(
    message: EmailMessage, template: str, config: Config, values: Mapping[str, object]
) -> MIMEPart:
    """Give the message a text and an HTML body. Returns the HTML part."""
    message.clear_content()
    message.set_content(render.fill(f"{template}.txt", config, **values))
    html = render.fill(f"{template}.html", config, **values)
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    *_, page = message.iter_parts()
    return page


def _write_with_lists(
    message: EmailMessage,
    template: str,
    config: Config,
    values: Mapping[str, object],
    lists: contents.MessageLists,
) -> MIMEPart:
    """Cut the lists until the page is small enough. An attachment then has them whole."""
    longest = max((len(listing.rows) for listing in listings.everything(lists)), default=0)
    limit = min(longest, _MOST_ROWS)
    while True:
        page = _write(message, template, config, {**values, "limit": limit})
        size = len(page.as_bytes())
        if size <= LARGEST_PAGE or limit <= 1:
            break
        limit = max(1, int(0.97 * limit * LARGEST_PAGE / size))
    if limit < longest:
        whole = render.fill("lists.txt", config, lists=lists)
        message.add_attachment(whole, filename="hamkeep-messages.txt", cte="base64")
    return page


def _envelope(state: AccountState, message_id: str, kind: str, title: str) -> EmailMessage:
    sender, recipient = _addresses(state)
    whose = f" for {state.account.name}" if len(state.config.accounts) > 1 else ""
    message = EmailMessage(_POLICY)
    message["From"] = Address("hamkeep", addr_spec=sender)
    message["To"] = recipient
    message["Subject"] = f"{OWN_SUBJECT} {kind}{whose}: {title}"
    message["Date"] = datetime.fromtimestamp(state.clock(), UTC).astimezone(
        zone_of(state.config.report)
    )
    message["Message-ID"] = message_id
    # Keeps vacation replies away (RFC 3834).
    message["Auto-Submitted"] = "auto-generated"
    return message


def _addresses(state: AccountState) -> tuple[str, str]:
    """From and To. SMTP servers want the sender to be whoever logs in."""
    account, settings = state.account, state.config.report
    own = _first_address(account.username, *account.addresses)
    if settings.smtp is None:
        return (own or f"hamkeep@{_DOMAIN}",) * 2
    recipient = _first_address(settings.to or own)
    if recipient is None:
        raise UsageError(
            f"{account.name} has no address to send its report to. Set `report.to` to one in "
            "plain ASCII."
        )
    return _first_address(settings.smtp.username, own) or recipient, recipient


def _first_address(*candidates: str | None) -> str | None:
    return next((text for text in candidates if text and _PLAIN_ADDRESS.fullmatch(text)), None)

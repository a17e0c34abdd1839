"""Reports, digests, notices and summaries as messages. No stranger's text reaches a header."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage, MIMEPart
from email.policy import SMTP
from email.utils import make_msgid

from hamkeep.config.errors import UsageError
from hamkeep.config.schema import Config
from hamkeep.daemon.formatting import OWN_SUBJECT
from hamkeep.daemon.report import listings, render, sections
from hamkeep.daemon.report.contents import MessageLists, Report
from hamkeep.daemon.report.problems import Problem
from hamkeep.daemon.report.routes import Route
from hamkeep.daemon.report.summary import Summary
from hamkeep.daemon.report.timetable import zone_of

# Seven bits pass through any server unchanged.
_POLICY = SMTP.clone(cte_type="7bit")
_DOMAIN = "hamkeep.invalid"
_PLAIN_ADDRESS = re.compile(r"[\w+'=-]+(\.[\w+'=-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)
# In bytes as sent. Gmail hides what an HTML body has beyond about 100 kB.
_LARGEST_PAGE = 90_000
# More than this never fit, so they need not be rendered to find that out.
_MOST_ROWS = 1000


def new_id() -> str:
    # Left to itself, make_msgid looks this machine's name up in DNS.
    return make_msgid(domain=_DOMAIN)


@dataclass(frozen=True)
class Composer:
    """Writes one mail. `config` gives the time zone."""

    config: Config
    route: Route
    now: float
    message_id: str = field(default_factory=new_id)

    def report(self, report: Report) -> EmailMessage:
        chart, chart_id = render.chart_of(report), new_id()
        message = self._envelope(
            self._for_account("weekly report"), sections.headline(report).title
        )
        values = {"report": report, "reports": [(report, f"cid:{chart_id.strip('<>')}")]}
        page = self._write_with_lists(message, "report", values, report.lists)
        page.add_related(chart, "image", "png", cid=chart_id, disposition="inline")
        return message

    def digest(self, lists: MessageLists, start: float, end: float) -> EmailMessage | None:
        """None if the lists are empty."""
        if not (title := sections.digest_title(lists)):
            return None
        message = self._envelope(self._for_account("digest"), title)
        values = {"title": title, "start": start, "end": end, "lists": lists}
        self._write_with_lists(message, "digest", values, lists)
        return message

    def notice(self, problem: Problem) -> EmailMessage:
        message = self._envelope(self._for_account("notice"), problem.title)
        self._write(message, "notice", problem._asdict())
        return message

    def summary(self, summary: Summary, kind: str = "summary") -> EmailMessage:
        message = self._envelope(kind, summary.headline.title)
        self._write(message, "summary", {"summary": summary})
        return message

    def _write(
        self, message: EmailMessage, template: str, values: Mapping[str, object]
    ) -> MIMEPart:
        """Give the message a text and an HTML body. Returns the HTML part."""
        values = {"name": self.route.account.name, **values}
        message.clear_content()
        message.set_content(render.fill(f"{template}.txt", self.config, **values))
        html = render.fill(f"{template}.html", self.config, **values)
        message.add_alternative(html, subtype="html", cte="quoted-printable")
        *_, page = message.iter_parts()
        return page

    def _write_with_lists(
        self,
        message: EmailMessage,
        template: str,
        values: Mapping[str, object],
        lists: MessageLists,
    ) -> MIMEPart:
        """Cut the lists until the page is small enough. An attachment then has them whole."""
        longest = max((len(listing.rows) for listing in listings.everything(lists)), default=0)
        limit = min(longest, _MOST_ROWS)
        while True:
            page = self._write(message, template, {**values, "limit": limit})
            size = len(page.as_bytes())
            if size <= _LARGEST_PAGE or limit <= 1:
                break
            limit = max(1, int(0.97 * limit * _LARGEST_PAGE / size))
        if limit < longest:
            whole = render.fill("lists.txt", self.config, lists=lists)
            message.add_attachment(whole, filename="hamkeep-messages.txt", cte="base64")
        return page

    def _for_account(self, kind: str) -> str:
        return f"{kind} for {self.route.account.name}" if len(self.config.accounts) > 1 else kind

    def _envelope(self, kind: str, title: str) -> EmailMessage:
        sender, recipient = _addresses(self.route)
        message = EmailMessage(_POLICY)
        message["From"] = Address("hamkeep", addr_spec=sender)
        message["To"] = recipient
        message["Subject"] = f"{OWN_SUBJECT} {kind}: {title}"
        message["Date"] = datetime.fromtimestamp(self.now, UTC).astimezone(
            zone_of(self.config.report)
        )
        message["Message-ID"] = self.message_id
        # Keeps vacation replies away (RFC 3834).
        message["Auto-Submitted"] = "auto-generated"
        return message


def _addresses(route: Route) -> tuple[str, str]:
    """From and To. SMTP servers want the sender to be whoever logs in."""
    account = route.account
    own = _first_address(account.username, *account.addresses)
    recipient = _first_address(route.address or own)
    if route.smtp is None:
        return (recipient or f"hamkeep@{_DOMAIN}",) * 2
    if recipient is None:
        raise UsageError(
            f"{account.name} has no address to send its report to. Set `report.to` to one in "
            "plain ASCII."
        )
    return _first_address(route.smtp.username, own) or recipient, recipient


def _first_address(*candidates: str | None) -> str | None:
    return next((text for text in candidates if text and _PLAIN_ADDRESS.fullmatch(text)), None)

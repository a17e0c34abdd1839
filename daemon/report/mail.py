"""Reports, digests and notices as messages. No stranger's text reaches a header."""

import re
from datetime import UTC, datetime
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import make_msgid

from hamkeep.config.errors import UsageError
from hamkeep.daemon.account import AccountState
from hamkeep.daemon.formatting import OWN_SUBJECT, count
from hamkeep.daemon.report import contents, render, sections
from hamkeep.daemon.report.problems import problem_of
from hamkeep.daemon.report.schedule import Mailing, moved_during
from hamkeep.daemon.report.timetable import zone_of

# Seven bits pass through any server unchanged.
_POLICY = SMTP.clone(cte_type="7bit")
_DOMAIN = "hamkeep.invalid"
_PLAIN_ADDRESS = re.compile(r"[\w+'=-]+(\.[\w+'=-]+)*@[\w-]+(\.[\w-]+)*", re.ASCII)
_LISTED_IN_A_DIGEST = 100


def new_id() -> str:
    # Left to itself, make_msgid looks this machine's name up in DNS.
    return make_msgid(domain=_DOMAIN)


def compose(state: AccountState, mailing: Mailing, message_id: str) -> EmailMessage | None:
    """None if there is nothing to say any more."""
    if mailing.kind == "weekly":
        report = contents.scheduled(state, mailing.start, mailing.end)
        return report_mail(state, report, message_id)
    if mailing.kind == "digest":
        moved = contents.least_sure_first(moved_during(state, mailing))
        title = f"{count(len(moved), 'message')} moved to Junk"
        listing = sections.listing(
            "The least sure first", sections.HOW_TO_RESCUE, moved, _LISTED_IN_A_DIGEST
        )
        return _short_mail(state, message_id, "digest", title, mailing=mailing, listing=listing)
    incident = state.store.incidents.lasting(mailing.kind)
    if incident is None:
        return None
    problem = problem_of(incident)
    return _short_mail(state, message_id, "notice", problem.title, text=problem.text)


def report_mail(state: AccountState, report: contents.Report, message_id: str) -> EmailMessage:
    images: dict[str, bytes] = {}

    def attach(png: bytes) -> str:
        content_id = new_id()
        images[content_id] = png
        return f"cid:{content_id.strip('<>')}"

    message = _envelope(state, message_id, "weekly report", sections.headline(report).title)
    message.set_content(render.as_text(report))
    message.add_alternative(render.as_html([report], attach), subtype="html")
    *_, page = message.iter_parts()
    for content_id, png in images.items():
        page.add_related(png, "image", "png", cid=content_id, disposition="inline")
    return message


def _short_mail(
    state: AccountState, message_id: str, template: str, title: str, **values: object
) -> EmailMessage:
    values |= {"name": state.account.name, "title": title}
    message = _envelope(state, message_id, template, title)
    message.set_content(render.fill(f"{template}.txt", state.config, **values))
    message.add_alternative(render.fill(f"{template}.html", state.config, **values), subtype="html")
    return message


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

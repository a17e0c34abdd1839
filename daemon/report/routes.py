"""Where a mail goes, and by which way."""

from contextlib import suppress
from typing import NamedTuple

from hamkeep.config.errors import HamkeepError
from hamkeep.config.schema import Account, Config, Smtp
from hamkeep.config.values import is_address_of
from hamkeep.daemon.account import AccountState, open_account
from hamkeep.daemon.records.incidents import OUTAGES


class Route(NamedTuple):
    account: Account
    # None is the account's own address.
    address: str | None
    # Without it, the mail is put in the inbox of `mailbox` over IMAP.
    smtp: Smtp | None
    # The accounts that `address` belongs to, if the config has any.
    mailboxes: list[Account]

    @property
    def mailbox(self) -> Account:
        """Where the mail will turn up. An unknown address may be an alias of the sender."""
        return self.mailboxes[0] if self.mailboxes else self.account


def to_user(config: Config, account: Account) -> Route:
    settings = config.for_account(account).report
    return _route(config, account, settings.to, settings.smtp)


def to_keeper(config: Config, account: Account) -> Route | None:
    """The way from this account to `report.summary_to`, if there is one."""
    general = config.general.report
    if general.summary_to is None or account.honeypot:
        return None
    # An account that has its own SMTP server must not show its password to the general one.
    smtp = general.smtp and config.for_account(account).report.smtp
    route = _route(config, account, general.summary_to, smtp)
    return route if route.smtp or route.mailboxes else None


def user_is_keeper(config: Config, account: Account) -> bool:
    user, keeper = to_user(config, account), to_keeper(config, account)
    if keeper is None:
        return False
    return user.address == keeper.address or any(
        each in keeper.mailboxes for each in user.mailboxes
    )


def is_open(route: Route, state: AccountState) -> bool:
    """Whether it is worth trying. Servers ban those who repeat a wrong password."""
    if route.smtp is None:
        return not is_out_of_reach(route.mailbox, state)
    # A login that IMAP rejects may still hold for SMTP, and gets one try there.
    rejection = None if route.smtp.username else state.store.incidents.lasting("login_rejected")
    return rejection is None or state.store.metadata.mail_login_rejected_at < rejection.began_at


def is_out_of_reach(account: Account, state: AccountState) -> bool:
    """`state` may be that of another account of the config."""
    if account == state.account:
        return any(each.kind in OUTAGES for each in state.store.incidents.all_lasting())
    with suppress(HamkeepError), open_account(state.config, account, state.clock) as other:
        return is_out_of_reach(account, other)
    return True


def _route(config: Config, account: Account, address: str | None, smtp: Smtp | None) -> Route:
    def has_address(each: Account) -> bool:
        if address is None:
            return each == account
        return is_address_of(address, each.username, each.addresses)

    mailboxes = sorted(filter(has_address, config.accounts), key=lambda each: each != account)
    return Route(account, address, smtp, mailboxes)

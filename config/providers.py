"""What is known in advance about the large mail providers."""

from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal

from hamkeep.config.values import Security, is_loopback

USUAL_ADVICE = (
    "Check the username and password. With two-step sign-in, most providers want an app password."
)


@dataclass(frozen=True)
class Server:
    host: str
    port: int = 993
    security: Security = "tls"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


@dataclass(frozen=True)
class Provider:
    name: str
    imap: Server
    domains: tuple[str, ...]
    """Spelled out in full: a pattern would also match a domain that a stranger owns."""
    mx: tuple[str, ...] = ()
    """Patterns for the mail exchangers of the custom domains that it hosts."""
    advice: str = USUAL_ADVICE
    """What to do about a password, in the provider's own terms."""
    oauth: Literal["google", "microsoft"] | None = None
    takes_passwords: bool = True


def _under(label: str, endings: str) -> tuple[str, ...]:
    return tuple(f"{label}.{ending}" for ending in endings.split())


_ENABLE_IMAP = "Switch on POP3/IMAP access in the web mail's settings. " + USUAL_ADVICE
_AUTHORISATION_CODE = (
    "Switch on IMAP in the web mail's settings, and use the authorisation code that it shows "
    "as the password."
)
_OR_SHORT_NAME = " If that fails, try the part of the address before the @ as the username."
_YAHOO_ADVICE = "Use an app password: Account security, Generate app password."

PROVIDERS = (
    Provider(
        "Gmail",
        Server("imap.gmail.com"),
        ("gmail.com", "googlemail.com"),
        ("*.google.com", "*.googlemail.com"),
        "Use an app password from https://myaccount.google.com/apppasswords, which needs "
        "2-Step Verification, or sign in with OAuth.",
        oauth="google",
    ),
    Provider(
        "Outlook and Microsoft 365",
        Server("outlook.office365.com"),
        (
            *_under("outlook", "com at be com.au com.br cz de dk es fr ie in it jp pt"),
            *_under("hotmail", "com be ca co.jp co.uk com.au com.br de dk es fi fr it nl no se"),
            *_under("live", "com at be ca co.uk com.au de dk fr ie it jp nl no se"),
            "msn.com",
        ),
        ("*.protection.outlook.com", "*.mx.microsoft"),
        "Microsoft takes no passwords over IMAP: sign in with OAuth, and see that IMAP is "
        "switched on for the mailbox.",
        oauth="microsoft",
        takes_passwords=False,
    ),
    Provider(
        "iCloud",
        Server("imap.mail.me.com"),
        ("icloud.com", "me.com", "mac.com"),
        ("*.mail.icloud.com",),
        "Use an app-specific password from https://account.apple.com, under Sign-In and Security."
        + _OR_SHORT_NAME,
    ),
    Provider(
        "Yahoo",
        Server("imap.mail.yahoo.com"),
        (
            *_under("yahoo", "com co.nz co.uk com.ar com.au com.br com.mx de es fr it se"),
            "ymail.com",
            "rocketmail.com",
        ),
        ("*.am0.yahoodns.net",),
        _YAHOO_ADVICE,
    ),
    Provider("AOL", Server("imap.aol.com"), ("aol.com", "aim.com"), advice=_YAHOO_ADVICE),
    Provider(
        "Fastmail",
        Server("imap.fastmail.com"),
        _under("fastmail", "com fm"),
        ("*.messagingengine.com",),
        "Use an app password with IMAP access: Settings, Privacy & Security.",
    ),
    Provider(
        "GMX", Server("imap.gmx.net"), _under("gmx", "net de at ch eu org"), advice=_ENABLE_IMAP
    ),
    Provider(
        "GMX.com", Server("imap.gmx.com"), _under("gmx", "com co.uk es fr it us"), (), _ENABLE_IMAP
    ),
    Provider("WEB.DE", Server("imap.web.de"), ("web.de",), advice=_ENABLE_IMAP + _OR_SHORT_NAME),
    Provider("mailbox.org", Server("imap.mailbox.org"), ("mailbox.org",), ("*.mailbox.org",)),
    Provider("Posteo", Server("posteo.de"), _under("posteo", "de at ch com eu net org")),
    Provider("Migadu", Server("imap.migadu.com"), (), ("*.migadu.com",)),
    Provider("Zoho", Server("imap.zoho.com"), ("zoho.com", "zohomail.com"), advice=_ENABLE_IMAP),
    Provider(
        "Yandex",
        Server("imap.yandex.com"),
        (*_under("yandex", "com ru"), "ya.ru"),
        ("mx.yandex.net", "mx.yandex.ru"),
        "Allow IMAP under Email clients in the settings, and use an app password from Yandex ID.",
    ),
    Provider("NetEase 163", Server("imap.163.com"), ("163.com",), advice=_AUTHORISATION_CODE),
    Provider("NetEase 126", Server("imap.126.com"), ("126.com",), advice=_AUTHORISATION_CODE),
    Provider(
        "QQ Mail",
        Server("imap.qq.com"),
        ("qq.com", "foxmail.com"),
        advice=_AUTHORISATION_CODE + _OR_SHORT_NAME,
    ),
    Provider(
        "Proton Mail Bridge",
        Server("127.0.0.1", 1143, "starttls"),
        ("proton.me", "protonmail.com", "protonmail.ch", "pm.me"),
        ("*.protonmail.ch",),
        "Run Proton Mail Bridge on this machine and use the password that it shows. Export its "
        "TLS certificate in the advanced settings, and name cert.pem as the CA file.",
    ),
)


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].lower() if "@" in address else ""


def provider_for(username: str, host: str | None) -> Provider | None:
    """By the host if it is known, else by the address."""
    for provider in PROVIDERS:
        by_address = domain_of(username) in provider.domains
        by_host = host == provider.imap.host
        # Any local server shares its address with a bridge.
        if (by_host and (by_address or not is_loopback(provider.imap.host))) or (
            by_address and not host
        ):
            return provider
    return None


def provider_for_mx(exchanger: str) -> Provider | None:
    for provider in PROVIDERS:
        if any(fnmatchcase(exchanger, pattern) for pattern in provider.mx):
            return provider
    return None

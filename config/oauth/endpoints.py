"""Where a provider's OAuth service is, and how to call it."""

from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlsplit

import requests

from hamkeep.config.errors import HamkeepError, UsageError
from hamkeep.config.providers import provider_for
from hamkeep.config.schema import Account, OAuth
from hamkeep.config.text import printable

TIMEOUT_SECONDS = 30
_PASSING_ERRORS = ("temporarily_unavailable", "server_error")


class Refused(UsageError):
    """The provider answered with one of the error codes of RFC 6749 or RFC 8628."""

    def __init__(self, code: str, description: str) -> None:
        self.code = code
        self.reason = printable(f"{code}: {description}" if description else code, 300)
        super().__init__(f"The sign-in was refused ({self.reason}).")


class Unavailable(HamkeepError):
    """A later try may succeed."""


@dataclass(frozen=True)
class Endpoints:
    """With a `device_url`, the sign-in is by a code; else in a browser."""

    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    token_url: str = ""
    authorization_url: str = ""
    device_url: str = ""
    scopes: tuple[str, ...] = ()
    redirect_url: str = "http://127.0.0.1:{port}/"
    # Without both, Google sends no refresh token to a user who has consented before.
    asks: tuple[tuple[str, str], ...] = (("access_type", "offline"), ("prompt", "consent"))

    def post(self, url: str, form: str) -> dict[str, Any]:
        """Raises `Refused` or `Unavailable`."""
        try:
            response = requests.post(
                url,
                data=form,
                headers={
                    "Content-Type": "application/x-www-form-urlencoded",
                    "Accept": "application/json",
                },
                timeout=TIMEOUT_SECONDS,
                allow_redirects=False,
            )
            answer = dict(response.json())
        except requests.exceptions.SSLError:
            raise _unavailable(url, "has a certificate that cannot be trusted") from None
        except (ValueError, TypeError):
            raise _unavailable(url, "gave an answer that is not OAuth") from None
        except requests.RequestException:
            raise _unavailable(url, "cannot be reached") from None
        error, status = answer.get("error"), response.status_code
        if status >= 500 or status == requests.codes.too_many or error in _PASSING_ERRORS:
            raise _unavailable(url, f"is in trouble (HTTP {status})")
        if error:
            raise Refused(str(error), str(answer.get("error_description", "")))
        return answer


def _unavailable(url: str, fault: str) -> Unavailable:
    return Unavailable(f"The sign-in service {urlsplit(url).hostname} {fault}. Try again later.")


def endpoints_for(account: Account) -> Endpoints:
    oauth = account.oauth
    if oauth is None:
        raise UsageError(f"The account {account.name} has no `oauth` section.")
    provider = provider_for(account.username, account.host)
    usual = _preset(oauth.provider or (provider.oauth if provider else None), oauth)
    endpoints = replace(
        usual,
        client_secret=oauth.client_secret,
        token_url=oauth.token_url or usual.token_url,
        authorization_url=oauth.authorization_url or usual.authorization_url,
        device_url=oauth.device_url or usual.device_url,
        scopes=oauth.scopes or usual.scopes,
    )
    if oauth.flow == "browser":
        endpoints = replace(endpoints, device_url="")
    needed = "device_url" if oauth.flow == "device" else "authorization_url"
    if oauth.flow and not getattr(endpoints, needed):
        raise UsageError(
            f"The provider of {account.name} has no known {oauth.flow} flow. "
            f"Remove `oauth.flow`, or add `oauth.{needed}`."
        )
    return endpoints


def _preset(provider: str | None, oauth: OAuth) -> Endpoints:
    if provider == "google":
        # Google's device flow does not grant the mail scope.
        return Endpoints(
            oauth.client_id,
            token_url="https://oauth2.googleapis.com/token",
            authorization_url="https://accounts.google.com/o/oauth2/v2/auth",
            scopes=("https://mail.google.com/",),
        )
    if provider == "microsoft":
        base = f"https://login.microsoftonline.com/{oauth.tenant}/oauth2/v2.0"
        return Endpoints(
            oauth.client_id,
            token_url=f"{base}/token",
            authorization_url=f"{base}/authorize",
            device_url=f"{base}/devicecode",
            # Its portal does not take 127.0.0.1 without TLS as an app's redirect address.
            redirect_url="http://localhost:{port}",
            # Asking for consent anew would shut out users whose administrator has to give it.
            asks=(),
            scopes=(
                "offline_access",
                "https://outlook.office.com/IMAP.AccessAsUser.All",
                "https://outlook.office.com/SMTP.Send",
            ),
        )
    return Endpoints(oauth.client_id)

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


@dataclass(frozen=True)
class Endpoints:
    client_id: str
    client_secret: str | None = field(default=None, repr=False)
    token_url: str = ""
    authorization_url: str = ""
    device_url: str = ""
    scopes: tuple[str, ...] = ()

    def post(self, url: str, form: str) -> dict[str, Any]:
        """Raises `Refused`, or a plain `HamkeepError` if a later try may succeed."""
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


def _unavailable(url: str, fault: str) -> HamkeepError:
    return HamkeepError(f"The sign-in service {urlsplit(url).hostname} {fault}. Try again later.")


def endpoints_for(account: Account) -> Endpoints:
    oauth = account.oauth
    if oauth is None:
        raise UsageError(f"The account {account.name} has no `oauth` section.")
    provider = provider_for(account.username, account.host)
    usual = _preset(oauth.provider or (provider.oauth if provider else None), oauth)
    return replace(
        usual,
        client_secret=oauth.client_secret,
        token_url=oauth.token_url or usual.token_url,
        authorization_url=oauth.authorization_url or usual.authorization_url,
        device_url=oauth.device_url or usual.device_url,
        scopes=oauth.scopes or usual.scopes,
    )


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
            device_url=f"{base}/devicecode",
            scopes=(
                "offline_access",
                "https://outlook.office.com/IMAP.AccessAsUser.All",
                "https://outlook.office.com/SMTP.Send",
            ),
        )
    return Endpoints(oauth.client_id)

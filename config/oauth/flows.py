"""The two ways to sign in: a code typed on any device, or a browser sent back to loopback."""

import secrets
import time
from urllib.parse import urlencode

from oauthlib.oauth2 import DeviceClient, OAuth2Error, WebApplicationClient
from pydantic import AliasChoices, BaseModel, Field, ValidationError

from hamkeep.config.errors import HamkeepError
from hamkeep.config.oauth.endpoints import Endpoints, Refused, Unavailable
from hamkeep.config.oauth.tokens import Tokens

SLOW_DOWN_SECONDS = 5  # RFC 8628, section 3.5
_MOST_FAILED_POLLS = 3


class DeviceCode(BaseModel):
    device_code: str
    user_code: str
    url: str = Field(validation_alias=AliasChoices("verification_uri", "verification_url"))
    expires_in: float
    interval: float = Field(default=5, ge=0)


class DeviceFlow:
    """Show `code.url` and `code.user_code`, then call `finish`."""

    def __init__(self, endpoints: Endpoints) -> None:
        self._endpoints = endpoints
        form = urlencode({"client_id": endpoints.client_id, "scope": " ".join(endpoints.scopes)})
        try:
            self.code = DeviceCode.model_validate(endpoints.post(endpoints.device_url, form))
        except ValidationError:
            raise HamkeepError("The sign-in service sent no device code. Try again.") from None

    def finish(self) -> Tokens:
        """Waits until the user has signed in."""
        endpoints, interval = self._endpoints, self.code.interval
        form = DeviceClient(endpoints.client_id).prepare_request_body(
            self.code.device_code, include_client_id=True, client_secret=endpoints.client_secret
        )
        deadline, failures = time.monotonic() + self.code.expires_in, 0
        while time.monotonic() < deadline:
            time.sleep(interval)
            try:
                return _lasting(endpoints, form)
            except Refused as refusal:
                if refusal.code == "slow_down":
                    interval += SLOW_DOWN_SECONDS
                elif refusal.code != "authorization_pending":
                    raise
            except Unavailable:
                failures += 1
                if failures > _MOST_FAILED_POLLS:
                    raise
                interval += SLOW_DOWN_SECONDS
        raise HamkeepError("The code ran out before the sign-in was done. Try again.")


class BrowserFlow:
    """Have the user open `url`, then call `finish` with the address that the browser is sent to."""

    def __init__(self, endpoints: Endpoints, username: str, port: int) -> None:
        self._endpoints = endpoints
        self.redirect_url = endpoints.redirect_url.format(port=port)
        self._client = WebApplicationClient(endpoints.client_id)
        self._verifier = self._client.create_code_verifier(96)
        self._state = secrets.token_urlsafe()
        self.url: str = self._client.prepare_request_uri(
            endpoints.authorization_url,
            redirect_uri=self.redirect_url,
            scope=list(endpoints.scopes),
            state=self._state,
            code_challenge=self._client.create_code_challenge(self._verifier, "S256"),
            code_challenge_method="S256",
            login_hint=username,
            **dict(endpoints.asks),
        )

    def is_answered_by(self, address: str) -> bool:
        return f"state={self._state}" in address

    def finish(self, address: str) -> Tokens:
        try:
            # oauthlib insists on https, which RFC 8252 does not ask of loopback.
            answer = self._client.parse_request_uri_response(
                f"https://loopback/?{address.partition('?')[2]}", self._state
            )
        except OAuth2Error as error:
            raise Refused(str(error.error), error.description or "") from None
        form = self._client.prepare_request_body(
            code=answer["code"],
            redirect_uri=self.redirect_url,
            code_verifier=self._verifier,
            client_secret=self._endpoints.client_secret,
        )
        return _lasting(self._endpoints, form)


def _lasting(endpoints: Endpoints, form: str) -> Tokens:
    tokens = Tokens.from_answer(endpoints.post(endpoints.token_url, form))
    if not tokens.refresh_token:
        raise HamkeepError(
            "The provider granted no refresh token, so the sign-in would soon run out. "
            "Add offline_access to `oauth.scopes`."
        )
    return tokens

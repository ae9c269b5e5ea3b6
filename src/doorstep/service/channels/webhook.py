"""An alert as a POST of JSON, signed as Standard Webhooks prescribes."""

import base64
import binascii
import hmac
import json
import time

import httpx

from doorstep.core.errors import describe
from doorstep.service.alerts import Alert
from doorstep.service.config import WebhookConfig
from doorstep.service.errors import ChannelError, ConfigError, RejectedError

_TIMEOUT_S = 10.0


class Webhook:
    def __init__(self, name: str, config: WebhookConfig, default_secret: str) -> None:
        self.name, self._config = name, config
        secret = config.secret.get_secret_value() if config.secret else default_secret
        try:
            self._key = base64.b64decode(secret[6:] + "==") if secret.startswith("whsec_") else secret.encode()
        except binascii.Error:
            raise ConfigError(f"{name}: a secret that starts with whsec_ must go on in Base64") from None
        # Neither a proxy from the environment nor a redirect may take a picture elsewhere.
        self._client = httpx.Client(
            transport=httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0)), timeout=_TIMEOUT_S
        )

    def send(self, alert: Alert) -> None:
        picture = alert.picture if self._config.picture else None
        status = self._post(alert, picture)
        if picture and status == httpx.codes.REQUEST_ENTITY_TOO_LARGE:
            status = self._post(alert, None)
        if not httpx.codes.is_success(status):
            kind = RejectedError if status in (400, 409, 413, 422) else ChannelError
            raise kind(f"the receiver answered {status} {httpx.codes.get_reason_phrase(status)}".strip())

    def _post(self, alert: Alert, picture: bytes | None) -> int:
        body = json.dumps(alert.fields() | {"picture_jpeg": base64.b64encode(picture).decode() if picture else None})
        timestamp = str(int(time.time()))
        signature = hmac.digest(self._key, f"{alert.entry.id}.{timestamp}.{body}".encode(), "sha256")
        headers = {
            "content-type": "application/json",
            "user-agent": "Doorstep",
            "webhook-id": alert.entry.id,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            with self._client.stream("POST", self._config.url.get_secret_value(), content=body, headers=headers) as got:
                return got.status_code
        except httpx.TimeoutException:
            raise ChannelError(f"no answer within {_TIMEOUT_S:.0f} s") from None
        except httpx.ConnectError as error:
            raise ChannelError(f"can't connect: {describe(error)}") from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:  # These may quote the address.
            raise ChannelError(f"the request failed ({type(error).__name__})") from None

"""The password, the API token, sessions, and links that expire. They live in the store, so a reset works at once."""

import base64
import hashlib
import hmac
import secrets
import threading
import time

from doorstep.service.config import WebConfig
from doorstep.service.database import Database, setting

SESSION_S = 30 * 86400
# One of OWASP's equivalent scrypt settings, and the one that needs the least memory.
_SCRYPT = {"n": 2**13, "r": 8, "p": 10}
_ONE_HASH_AT_A_TIME = threading.Lock()


def new_password() -> str:
    """Easy to type on a phone: 79 bits, and no letters that look alike."""
    return "-".join("".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(4)) for _ in range(4))


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


class Access:
    def __init__(self, database: Database) -> None:
        self._database = database
        if not database.setting("key"):
            webhook_secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
            database.write(
                setting("key", secrets.token_hex(32)),
                setting("token", secrets.token_urlsafe(32)),
                setting("webhook_secret", webhook_secret),
            )

    @property
    def token(self) -> str:
        return str(self._database.setting("token"))

    @property
    def webhook_secret(self) -> str:
        """For webhooks that name no secret of their own."""
        return str(self._database.setting("webhook_secret"))

    @property
    def has_password(self) -> bool:
        return self._database.setting("password") is not None

    def replace_token(self) -> None:
        """This also ends every session and every link."""
        self._database.write(setting("token", secrets.token_urlsafe(32)), setting("key", secrets.token_hex(32)))

    def set_password(self, password: str) -> None:
        """This also ends every session."""
        salt = secrets.token_hex(16)
        self._database.set("password", {"salt": salt, "cost": _SCRYPT, "hash": _hash(password, salt, _SCRYPT)})

    def is_password(self, password: str) -> bool:
        known = self._database.setting("password")
        return bool(known) and same(_hash(password, known["salt"], known["cost"]), known["hash"])

    def new_session(self) -> str:
        """A signed cookie, so that logging in needs no room on the disk."""
        ticket = f"{int(time.time() + SESSION_S)}.{secrets.token_hex(8)}"
        return f"{ticket}.{self._session_signature(ticket)}"

    def is_session(self, cookie: str) -> bool:
        ticket, _, signature = cookie.rpartition(".")
        return (
            same(signature, self._session_signature(ticket))
            and _is_current(ticket)
            and ticket not in self._database.setting("logged_out", [])
        )

    def end_session(self, cookie: str) -> None:
        earlier = filter(_is_current, self._database.setting("logged_out", []))
        self._database.set("logged_out", [*earlier, cookie.rpartition(".")[0]])

    def csrf_token(self, cookie: str) -> str:
        return self._sign("csrf", cookie)

    def links(self, web: WebConfig, event_id: str) -> tuple[str | None, str | None]:
        """Where anyone can see an event's picture and clip for a while."""
        if not web.public_url:
            return None, None
        expires = int(time.time() + web.link_hours * 3600)
        base = f"{web.public_url}/shared/{event_id}/{expires}/{self._sign('link', event_id, str(expires))}"
        return f"{base}/picture.jpg", f"{base}/clip.mp4"

    def is_link(self, event_id: str, expires: str, signature: str) -> bool:
        return same(signature, self._sign("link", event_id, expires)) and time.time() < int(expires)

    def _session_signature(self, ticket: str) -> str:
        return self._sign("session", ticket, str(self._database.setting("password")))

    def _sign(self, *parts: str) -> str:
        return hmac.digest(self._database.setting("key").encode(), ascii(parts).encode(), "sha256").hex()[:32]


def _is_current(ticket: str) -> bool:
    return time.time() < int(ticket.partition(".")[0])


def _hash(password: str, salt: str, cost: dict[str, int]) -> str:
    with _ONE_HASH_AT_A_TIME:
        return hashlib.scrypt(password.encode(errors="replace"), salt=salt.encode(), dklen=32, **cost).hex()

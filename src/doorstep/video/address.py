"""Camera addresses, which may hold a secret in any part but the host."""

import re
import sys
from urllib.parse import quote, unquote

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]+)://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(?P<host>(\[[0-9a-f:.]+\]|[\w.-]+)(:\d{1,5})?)(?=$|[/?])", re.IGNORECASE)
_DEVICE = re.compile(r"/dev/(video\d+|v4l/.+)|usb:.+")


def is_live(source: object) -> bool:
    return isinstance(source, str) and bool(_URL.match(source) or _DEVICE.fullmatch(source))


def public_name(source: str) -> str:
    """What may be shown of an address: its scheme, host and port."""
    if not (url := _URL.match(source)):
        return source
    host = _HOST.match(_split_login(url["rest"])[1])
    # With an @ further on, what looks like a host may be the start of a login.
    clear = host and "@" not in host.string
    return f"{url['scheme'].lower()}://{host['host'] if host and clear else '...'}"


def scheme(source: str) -> str | None:
    return url["scheme"].lower() if (url := _URL.match(source)) else None


def spellings(source: str) -> list[str]:
    """The URL with its login escaped. `%41` in a password may be an escape or be meant as it stands, so both come."""
    login, rest = _split_login(source.partition("://")[2])
    logins = [f"{quote(each, safe=':')}@" for each in (unquote(login, errors="replace"), login)] if login else [""]
    return [f"{scheme(source)}://{each}{rest}" for each in dict.fromkeys(logins)]


def device(source: str) -> tuple[str, str]:
    """FFmpeg's driver for USB cameras on this system, and its name for the camera."""
    name = source.removeprefix("usb:")
    drivers = {"darwin": ("avfoundation", f"{name}:none"), "win32": ("dshow", f"video={name}")}
    return drivers.get(sys.platform, ("v4l2", f"/dev/video{name}" if name.isdigit() else name))


def _split_login(rest: str) -> tuple[str, str]:
    """The login ends at the first @ that a host follows, so a password may hold @, # or / unescaped."""
    for start in (0, *(at.end() for at in re.finditer("@", rest))):
        if _HOST.match(rest, start):
            return rest[: max(0, start - 1)], rest[start:]
    return "", rest

"""An alert through Apprise, which speaks to ntfy, Telegram, Pushover, e-mail and a hundred more."""

import logging
import re
from typing import Any

import apprise
from apprise.attachment.memory import AttachMemory

from doorstep.service.alerts import Alert
from doorstep.service.errors import ChannelError

# Its messages quote addresses, and those hold tokens.
logging.getLogger("apprise").disabled = True

_NAMES_NTFY_SH = re.compile(r"\w+://([^/]*@)?ntfy\.sh(/|$)|.*[?&]mode=cloud(&|$)", re.IGNORECASE)


def service_at(url: str) -> Any:
    """Apprise's plugin for an address. Raises `ValueError`, which doesn't quote it."""
    # By default each message would name an icon on GitHub, which the reader's phone then fetches.
    asset = apprise.AppriseAsset(app_id="Doorstep", app_desc="Doorstep", image_url_mask="", image_url_logo="")
    service = apprise.Apprise.instantiate(url, asset=asset)
    if service is None:
        raise ValueError("isn't an address that Apprise can use")
    if service.service_name == "ntfy" and getattr(service, "mode", None) == "cloud" and not _NAMES_NTFY_SH.match(url):
        raise ValueError(
            "would send pictures of your door to a public topic on ntfy.sh;"
            " write ntfy://SERVER/TOPIC for your own server, or ntfys://ntfy.sh/TOPIC if you do mean that one"
        )
    return service


class AppriseChannel:
    def __init__(self, name: str, url: str) -> None:
        self.name = name
        self._service = service_at(url)
        self._quiet_service = service_at(url)
        if self._service.service_name == "ntfy" and "priority=" not in url:
            self._quiet_service.priority = "low"

    def send(self, alert: Alert) -> None:
        # Some servers take no attachments, and then the words alone must get through.
        if not (alert.picture and self._notify(alert, alert.picture)) and not self._notify(alert, None):
            raise ChannelError(f"{self._service.service_name} didn't take the alert; check its address and login")

    def _notify(self, alert: Alert, picture: bytes | None) -> bool:
        label = alert.entry.event.label
        kinds = {"delivery": apprise.NotifyType.SUCCESS, "pickup": apprise.NotifyType.WARNING}
        return bool(
            apprise.Apprise(self._quiet_service if label == "unsure" else self._service).notify(
                title=alert.title,
                body="\n".join(filter(None, (alert.message, alert.clip_url))),
                body_format=apprise.NotifyFormat.TEXT,
                notify_type=kinds.get(label, apprise.NotifyType.INFO),
                attach=AttachMemory(picture, f"{alert.entry.id}.jpg", "image/jpeg") if picture else None,
            )
        )

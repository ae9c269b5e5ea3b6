"""The channels that a config asks for. Each library is loaded only if it is used, which saves memory."""

import sys

from doorstep.service.access import Access
from doorstep.service.alerts import Channel
from doorstep.service.config import Config


def web_channels(config: Config, access: Access) -> list[Channel]:
    """All but MQTT, which holds a connection."""
    channels: list[Channel] = []
    # httpx loads its command line if it can, and that loads Rich and Pygments.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    for number, hook in enumerate(config.webhooks, start=1):
        from doorstep.service.channels.webhook import Webhook

        channels.append(Webhook(f"webhook {number}", hook, access.webhook_secret))
    for number, url in enumerate(config.apprise, start=1):
        from doorstep.service.channels.apprise import AppriseChannel

        channels.append(AppriseChannel(f"apprise {number}", url.get_secret_value()))
    return channels

import base64
import hashlib
import hmac

import pytest
from servers import free_port
from watching import Hook, entry

from doorstep.service.alerts import Alert
from doorstep.service.channels.webhook import Webhook
from doorstep.service.config import WebhookConfig
from doorstep.service.errors import ChannelError

DEFAULT = "whsec_" + base64.b64encode(b"made at first start").decode()


def send(url, **settings):
    Webhook("webhook 1", WebhookConfig(url=url, **settings), DEFAULT).send(
        Alert(entry(1, camera="é\n<b>"), b"jpeg" * 500)
    )


@pytest.mark.parametrize(("secret", "key"), [(None, b"made at first start"), ("my own", b"my own")])
def test_the_body_is_signed_and_holds_the_event_and_its_picture(hook, secret, key):
    send(hook.url, secret=secret)
    (call,) = hook.calls
    signed = f"{call.headers['webhook-id']}.{call.headers['webhook-timestamp']}.".encode() + call.body
    assert (
        call.headers["webhook-signature"] == "v1," + base64.b64encode(hmac.digest(key, signed, hashlib.sha256)).decode()
    )
    assert (call.json["id"], call.json["camera"], call.json["label"]) == ("e1-1", "é\n<b>", "delivery")
    assert base64.b64decode(call.json["picture_jpeg"]) == b"jpeg" * 500


def test_a_receiver_that_takes_no_large_body_still_gets_the_alert(hook):
    hook.answer = lambda call: 413 if len(call.body) > 1000 else 200
    send(hook.url)
    assert [call.json["picture_jpeg"] for call in hook.calls] == [None]


def test_neither_a_redirect_nor_a_proxy_takes_the_picture_elsewhere(hook, monkeypatch):
    hook.answer = lambda call: 307 if call.path == "/hook" else 200
    with Hook() as proxy:
        for name in ("http_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        with pytest.raises(ChannelError, match="307"):
            send(hook.url)
        assert hook.calls == proxy.calls == []


def test_an_error_quotes_no_part_of_the_address():
    with pytest.raises(ChannelError, match="refused") as caught:
        send(f"http://me:hunter2@127.0.0.1:{free_port()}/hunter2?key=hunter2")
    assert "hunter2" not in str(caught.value)

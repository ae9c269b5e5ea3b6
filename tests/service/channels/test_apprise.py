from email.header import decode_header, make_header

import pytest
from watching import entry

from doorstep.service.alerts import Alert
from doorstep.service.channels.apprise import AppriseChannel
from doorstep.service.errors import ChannelError


def send(hook, label="delivery"):
    alert = Alert(entry(1, label), b"\xff\xd8jpeg", clip_url="https://door.example/clip.mp4")
    AppriseChannel("apprise 1", f"ntfy://127.0.0.1:{hook.server_port}/hunter2").send(alert)


def test_ntfy_gets_one_message_with_the_picture_and_a_link_to_the_clip(hook):
    send(hook)
    (call,) = hook.calls
    assert (call.body, call.headers["x-title"]) == (b"\xff\xd8jpeg", "Parcel delivered")
    assert "https://door.example/clip.mp4" in str(make_header(decode_header(call.headers["x-message"])))
    assert "github" not in str(call) and "x-priority" not in call.headers


def test_a_possible_delivery_is_quiet(hook):
    send(hook, "unsure")
    assert hook.calls[0].headers["x-priority"] == "low"


def test_a_server_that_takes_no_attachments_gets_the_words(hook):
    hook.answer = lambda call: 400 if call.body.startswith(b"\xff") else 200
    send(hook)
    assert [call.json["title"] for call in hook.calls] == ["Parcel delivered"]


def test_a_failure_is_raised_and_the_address_is_never_logged(hook, caplog):
    hook.answer = lambda call: 403
    with pytest.raises(ChannelError) as caught:
        send(hook)
    assert "hunter2" not in str(caught.value) + caplog.text

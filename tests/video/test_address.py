from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from doorstep.video.address import is_live, public_name, spellings

SECRETS = st.text("ab1#@%/:?& é", min_size=1)


@given(SECRETS, SECRETS, SECRETS)
def test_a_name_is_the_host_or_nothing(password, path, token):
    name = public_name(f"rtsp://user:{password}@camera.example:554/{path}?token={token}")
    assert name in ("rtsp://camera.example:554", "rtsp://...")


@given(st.text("ab1#@%: é", min_size=1))
def test_one_spelling_holds_the_password_as_typed(password):
    logins = [
        url.removeprefix("rtsp://").removesuffix("@camera/a@b") for url in spellings(f"rtsp://u:{password}@camera/a@b")
    ]
    assert f"u:{password}" in map(unquote, logins)
    assert not any(set(login) & set("#@ ") for login in logins)


@pytest.mark.parametrize("source", ["a.mp4", "C://clips/a.mp4", "clips/rtsp://a", "/dev/videos/a.mp4"])
def test_paths_are_not_live(source):
    assert not is_live(source)

import re
import time
from urllib.parse import unquote, urlsplit

import pytest
from helpers import ROOT
from hypothesis import given
from hypothesis import strategies as st

from doorstep.service.config import load, slug
from doorstep.service.errors import ConfigError

CAMERA = "cameras:\n  front:\n    url: rtsp://viewer:hunter2@camera.example/stream\n"


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "doorstep.yaml").write_bytes(text.encode() if isinstance(text, str) else text)
        return load(tmp_path / "doorstep.yaml", **options)

    return read


def test_defaults_are_safe_and_paths_are_relative_to_the_file(read, tmp_path):
    config = read(CAMERA + "  side:\n    folder: inbox\nmqtt:\n")
    assert (config.web.host, config.retention.days, config.retention.gb, config.mqtt) == ("127.0.0.1", 30, 5, None)
    assert (config.data_dir, config.cameras["side"].folder) == (tmp_path / "doorstep-data", tmp_path / "inbox")
    assert "hunter2" not in repr(config)


@pytest.mark.parametrize("page", ["cameras.md", "home-assistant.md"])
def test_the_manuals_examples_load(read, monkeypatch, page):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        for name in re.findall(r"\$\{(\w+)\}", example):
            monkeypatch.setenv(name, "x")
        assert read(example if "cameras:" in example else CAMERA + example).cameras


@pytest.mark.parametrize("secret", ["p#ss@w%41rd/?:", "0123", "no", "a: b\n- c", "${OTHER}", "pä ss"])
def test_a_secret_from_the_environment_arrives_as_it_is(read, monkeypatch, secret):
    monkeypatch.setenv("SECRET", secret)
    config = read(CAMERA.replace("hunter2", "${SECRET}") + "mqtt: {host: h, username: u, password: '${SECRET}'}")
    url = urlsplit(config.cameras["front"].url.get_secret_value())
    assert (unquote(url.password), url.hostname) == (secret, "camera.example")
    assert config.mqtt.password.get_secret_value() == secret


def test_text_that_looks_like_a_number_stays_text(read):
    config = read(
        "cameras: {1: {folder: a}, no: {folder: b}}\nmqtt: {host: h, username: 1e3, password: 0123, tls: Yes}"
    )
    assert list(config.cameras) == ["1", "no"]
    assert (config.mqtt.username, config.mqtt.password.get_secret_value(), config.mqtt.tls) == ("1e3", "0123", True)


@pytest.mark.parametrize(
    "saved",
    [
        CAMERA.replace("\n", "\r\n").encode("utf-8-sig"),
        CAMERA.encode("utf-16"),
        "---\n# Ours\n\n" + CAMERA.replace("\n", "  \n\n") + "---\n",
        "cameras:\n  front:\n    <<: &usual {rotate: 0}\n    url: 'rtsp://viewer:hunter2@camera.example/stream'",
    ],
)
def test_a_file_as_people_save_it_reads_the_same(read, saved):
    assert read(saved) == read(CAMERA)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("    rotation: 90", "line 4: cameras.front.rotation: unknown key; did you mean rotate?"),
        ("    rotate: 45", "line 4: cameras.front.rotate: should be 0, 90, 180 or 270"),
        ("    sensitivity: nan", "line 4: cameras.front.sensitivity: should be a finite number"),
        ("    folder: inbox", "line 2: cameras.front: needs either a url or a folder"),
        ("    url: rtsp://a:hunter2@b", "line 4: cameras.front.url: is given twice"),
        ("    zones:\n      - [[0, 0], [640, 0], [0, 1]]", "line 5: cameras.front.zones[1][2][1]: points are shares"),
        ("    zones: [[[0, 0], [1, 1]]]", "cameras.front.zones[1]: should hold at least 3, and holds 2"),
        ("    masks: [[[0, 0], [0.5, 0.5], [1, 1]]]", "masks: holds a polygon whose points lie on one line"),
        ("  Front: {folder: x}", "'front' and 'Front' differ only in case"),
        ("  back:\n    url: viewer:hunter2@camera", "line 5: cameras.back.url: should start with rtsp://"),
        ("  back: rtsp://viewer:hunter2@camera", "line 4: cameras.back: should hold `key: value` lines"),
        ("  back: {url:rtsp://viewer:hunter2@camera}", "cameras.back.url…: unknown key"),
        ("  rtsp://viewer:hunter2@camera:", "line 4: cameras.rtsp…: a camera's name"),
        ("  back:\n    url: ${UNSET}", "line 5: cameras.back.url: the environment variable UNSET isn't set"),
        ("    rotate:\xa090", "line 4: holds a no-break space"),
        ("\tback: hunter2", "line 4: not valid YAML: indent with spaces"),
        ("mqtt:\n  password: 'hunter2", "not valid YAML"),
        ("mqtt:\n  password: *hunter2", "line 5: mqtt.password: a value that starts with * needs quotes"),
        ("mqtt:\n  password: &hunter2", "line 5: mqtt.password: a value that starts with & needs quotes"),
        ("mqtt:\n  password: !secret hunter2", "line 5: mqtt.password: tags aren't read"),
        ("mqtt:\n  host: mqtt://u:hunter2@broker:1883", "line 5: mqtt.host: should be a name or IP address"),
        ("mqtt:\n  host: broker:1883", "with no scheme or port"),
        ("mqtt:\n  port: 1883", "line 4: mqtt.host: is required"),
        ("mqtt: {host: h, ca_file: ca.pem}", "mqtt: ca_file needs `tls: true`"),
        ("webhooks:\n  - url: https://u:hunter2/x", "line 5: webhooks[1].url: should be an address"),
        ("apprise: [nonsense://hunter2]", "line 4: apprise[1]: isn't an address that Apprise can use"),
        ("apprise: ntfy://hunter2", "public topic on ntfy.sh"),
        ("apprise: ['ntfys://hunter2.example?to=door']", "public topic on ntfy.sh"),
        ("web: {public_url: 'https://me:hunter2@door.example'}", "may hold no login"),
        ("web:\n  port: 70000", "line 5: web.port: should be less than or equal to 65535"),
    ],
)
def test_a_mistake_is_named_by_line_and_key_and_no_secret_is_quoted(read, more, message):
    with pytest.raises(ConfigError) as caught:
        read(f"{CAMERA}{more}\n")
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("url", ["ntfys://ntfy.sh/door", "ntfy://server/door", "ntfy://door?mode=cloud"])
def test_ntfy_is_allowed_where_the_server_is_plain(read, url):
    assert len(read(f"{CAMERA}apprise: [{url!r}]").apprise) == 1


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#" * 300_000, "256 KB"),
        ("[" * 200_000, "nested more than 12"),
        (LAUGHS, "20,000 values"),
        (b"\xff\0", "UTF-8"),
    ],
    ids=["large", "deep", "aliases", "binary"],
)
def test_a_file_past_the_limits_is_refused_quickly(read, text, message):
    began_s = time.process_time()
    with pytest.raises(ConfigError, match=message):
        read(text)
    assert time.process_time() - began_s < 2


def test_commands_that_need_no_secret_work_without_them(read):
    text = "cameras:\n  front:\n    url: ${UNSET}\n    rotate: -90\nmqtt:\n  port: ${UNSET}"
    assert read(text, secrets=False).cameras["front"].rotate == 270


@given(st.text(st.characters(exclude_categories=["Cs"]), min_size=1))
def test_any_name_gives_a_slug_that_is_safe_in_topics_and_paths(name):
    assert re.fullmatch("[a-z0-9]+(_[a-z0-9]+)*", slug(name))


def test_slugs_are_readable_and_keep_other_scripts_apart():
    assert (slug("Front door"), slug("Entrée")) == ("front_door", "entree")
    assert slug("玄関 1") != slug("裏口 1")

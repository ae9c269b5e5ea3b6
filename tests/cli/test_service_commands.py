import socket
import stat
import sys
from contextlib import closing

import pytest
from footage import delivery
from servers import Mediamtx, Mosquitto, free_port, wait_for
from watching import Hook, Listener, add_reviews, write_config

from doorstep.cli import main
from doorstep.models.archive import SHIPPED, Archive
from doorstep.service.access import Access
from doorstep.service.config import load
from doorstep.service.learning import fingerprint
from doorstep.service.store import Store
from doorstep.service.views import load_camera


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """A command in this process, which saves a second each time. Gives its status, stdout and stderr."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("os.umask", lambda _: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["doorstep", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


def test_init_writes_a_private_config_only_for_a_camera_that_works(run, tmp_path):
    path, name = tmp_path / "doorstep.yaml", 'Entrée: "5%" #1'
    with Mediamtx(tmp_path, password="hunter2#@") as camera:
        camera.play(delivery(tmp_path / "a.mp4", cut="trim=0:1"), speed=3, loop=True)
        status, _, err = run("init", camera.url().replace("%23", "wrong"))
        assert (status, path.exists()) == (1, False)
        assert "door: " in err and "hunter2" not in err
        status, out, _ = run("init", camera.url(), "--name", name)
    assert status == 0 and "320 by 240" in out and "hunter2" not in out
    assert load(path).cameras[name].url.get_secret_value() == camera.url()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert "is there already" in run("init", ".")[2]


def test_the_first_configs_commented_examples_are_valid(run, tmp_path, monkeypatch):
    run("init", ".")
    lines = (tmp_path / "doorstep.yaml").read_text().splitlines()
    bare = [line if line[2:3].isupper() else line.replace("# ", "", 1) for line in lines]
    (tmp_path / "doorstep.yaml").write_text("\n".join(bare))
    monkeypatch.setenv("MQTT_PASSWORD", "x")
    config = load(tmp_path / "doorstep.yaml")
    assert config.mqtt and config.apprise and config.webhooks and config.cameras["door"].folder == tmp_path


@pytest.mark.parametrize(
    ("argument", "message"),
    [("me:hunter2@camera/stream", "rtsp://"), ("other.yaml", "other.yaml: no such file"), ("a.mp4", "doorstep scan")],
)
def test_watch_says_what_it_needs(run, tmp_path, argument, message):
    (tmp_path / "a.mp4").touch()
    status, _, err = run("watch", argument)
    assert status == 1 and message in err and "hunter2" not in err


@pytest.mark.parametrize("command", ["learn", "password", "notify --test"])
def test_an_address_in_place_of_a_config_is_not_quoted(run, command):
    status, _, err = run(*command.split(), "rtsp://me:hunter2@camera/stream")
    assert status == 1 and "config file" in err and "hunter2" not in err


def test_watch_names_a_port_that_is_taken(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = run("watch", ".", "--port", taken.getsockname()[1])
    assert status == 1 and "address already in use" in err


def test_notify_tries_every_channel_and_names_the_one_that_fails(run, tmp_path):
    with Hook() as hook, Mosquitto(tmp_path) as broker, Listener(broker) as heard:
        write_config(
            tmp_path,
            cameras={"front": {"folder": "."}},
            mqtt={"host": "127.0.0.1", "port": broker.port},
            webhooks=[{"url": f"http://127.0.0.1:{free_port()}/hunter2"}, {"url": hook.url}],
            apprise=[f"ntfy://127.0.0.1:{hook.server_port}/door"],
        )
        status, out, err = run("notify", "--test")
        assert wait_for(heard.events, "the test event")[0]["test"] is True
    assert (status, out) == (1, "mqtt: sent\nwebhook 2: sent\napprise 1: sent\n")
    assert "webhook 1: can't connect" in err and "hunter2" not in err
    assert heard.payloads("doorstep/status") == [], "a running service stays online"


def test_password_resets_the_login_of_a_running_service(run, tmp_path):
    assert "hasn't run here" in run("password")[2]
    with closing(Store(tmp_path / "doorstep-data").database) as database:
        access = Access(database)
        session, token = access.new_session(), access.token
        assert access.is_password(run("password")[1].split()[-1]) and not access.is_session(session)
        assert token in run("password", "--show-token")[1]
        assert token not in run("password", "--new-token")[1] + access.token


def test_learn_changes_only_its_own_camera_and_can_be_undone(run, tmp_path):
    config = write_config(tmp_path, cameras={"front": {"folder": "."}, "back": {"url": "rtsp://me:${UNSET}@camera/"}})
    store = Store(tmp_path / "data", fingerprint(None))
    with closing(store.database):
        add_reviews(store)
    for _ in range(2):
        front, back = run("learn")[1].splitlines()
    assert "front: Learnt from 12 reviewed events. Mistakes on them fall from 6 to 0" in front
    assert "back: Learning needs at least" in back
    assert load_camera(config, "front").habits and not load_camera(config, "back").habits
    assert run("learn", "--undo", "--camera", "front")[1] == "front: Back to the model alone.\n"
    assert not load_camera(config, "front").habits
    assert "no camera is called 'side'" in run("learn", "--camera", "side")[2]


def test_what_was_learnt_with_one_model_is_set_aside_for_another(run, tmp_path, caplog):
    config = write_config(tmp_path, cameras={"front": {"folder": "."}})
    store = Store(tmp_path / "data", fingerprint(None))
    with closing(store.database):
        add_reviews(store)
    run("learn")
    shipped = Archive.load(SHIPPED)
    Archive(shipped.card.model_copy(update={"name": "newer"}), shipped.graphs).save(tmp_path / "newer.doorstep")
    write_config(tmp_path, cameras={"front": {"folder": "."}}, model="newer.doorstep")
    assert not load_camera(config, "front").habits
    assert "front: what it learnt with another model isn't used" in caplog.text
    assert "and has 0" in run("learn")[1]
    assert load_camera(config, "front", SHIPPED).habits

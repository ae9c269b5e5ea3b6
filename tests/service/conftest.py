from contextlib import ExitStack

import pytest
from footage import delivery
from playwright.sync_api import sync_playwright
from servers import Mosquitto, program
from watching import Hook, write_config

from doorstep.service import config
from doorstep.service.station import Station
from doorstep.service.store import Store
from doorstep.service.web.server import WebServer


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "data")
    yield store
    store.database.close()


@pytest.fixture
def hook():
    with Hook() as hook:
        yield hook


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def start_station(tmp_path, model, monkeypatch):
    """Starts a station in this process. Unless told otherwise it has one camera, `front`, on an empty folder."""
    monkeypatch.setattr("doorstep.service.station.Model.load", lambda *_: model)
    (tmp_path / "inbox").mkdir()
    with ExitStack() as running:

        def start(**sections):
            running.close()
            path = write_config(tmp_path, **{"cameras": {"front": {"folder": "inbox"}}} | sections)
            return running.enter_context(Station(config.load(path)))

        yield start


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """A small rendered clip with one delivery."""
    return delivery(tmp_path_factory.mktemp("clip") / "delivery.mp4", idle_s=(6, 6))


@pytest.fixture
def serve(start_station):
    """Starts a station with its page, and gives it with the page's address."""
    with ExitStack() as running:

        def serve(**sections):
            station = start_station(**sections)
            return station, running.enter_context(WebServer(station)).address

        yield serve


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        arguments = ["--disable-gpu", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=program("chromium"), args=arguments)

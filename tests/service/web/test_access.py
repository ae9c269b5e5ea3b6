import re
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from watching import entry

from doorstep.service import access
from doorstep.service.web.rates import RateLimit


@pytest.fixture
def station(serve):
    station, station.url = serve(web={"public_url": "https://door.example/"})
    station.access.set_password("right password")
    station.doors.report(entry(1), b"jpeg")
    station.store.add_clip(["e1-1"], lambda path: path.write_bytes(b"0123456789"))
    return station


@pytest.fixture
def client(station):
    with httpx.Client(base_url=station.url, trust_env=False, verify=False, timeout=30) as client:
        yield client


def log_in(client, password="right password", **form):
    return client.post("/login", data={"password": password, **form})


def test_without_a_login_only_healthz_and_the_login_page_answer(station, client):
    described = client.get("/api/openapi.json", headers={"authorization": f"Bearer {station.access.token}"}).json()
    assert len(described["paths"]) > 10
    for path, methods in (described["paths"] | {"/api/openapi.json": ["get"], "/api/logout": ["post"]}).items():
        for method in methods:
            for headers in ({}, {"authorization": "Bearer wrong"}, {"cookie": "doorstep_session=9999999999.a.b"}):
                answer = client.request(method, path.format(event_id="e1-1", camera_id="front"), headers=headers)
                assert answer.status_code == (200 if path == "/healthz" else 401), path
    for page in ("/", "/cameras", "/cameras/front", "/events/e1-1", "/static/page.js"):
        assert client.get(page).headers["location"].startswith("/login")
    assert client.get("/healthz").json() == {"status": "ok"}


def test_a_session_needs_its_csrf_token_to_change_anything(station, client):
    answer = log_in(client, next="/events/e1-1")
    assert answer.headers["location"] == "/events/e1-1"
    assert "httponly" in answer.headers["set-cookie"].lower()
    csrf = re.search('name="csrf-token" content="(.*?)"', client.get("/").text)[1]
    for headers in ({}, {"x-csrf-token": "wrong"}, {"x-csrf-token": csrf, "sec-fetch-site": "cross-site"}):
        assert client.delete("/api/cameras/front/waiting", headers=headers).status_code == 403
    assert station.doors["front"].waiting
    assert client.delete("/api/cameras/front/waiting", headers={"x-csrf-token": csrf}).json()["waiting"] == []

    cookie = {"cookie": f"doorstep_session={client.cookies['doorstep_session']}"}
    client.post("/api/logout", headers={"x-csrf-token": csrf})
    assert client.get("/api/events", headers=cookie).status_code == 401, "a copy of the cookie is dead too"


def test_a_login_never_leads_to_another_site(client):
    assert log_in(client, next="//other.example").headers["location"] == "/"


def test_a_new_password_or_a_month_ends_a_session(station, client, monkeypatch):
    log_in(client)
    assert client.get("/api/events").status_code == 200
    station.access.set_password("right password")
    assert client.get("/api/events").status_code == 401
    monkeypatch.setattr(access, "SESSION_S", -1)
    assert not station.access.is_session(station.access.new_session())


def test_wrong_passwords_are_limited_even_when_they_come_at_once(client):
    with ThreadPoolExecutor(8) as pool:
        statuses = sorted(pool.map(lambda _: log_in(client, "wrong").status_code, range(8)))
    assert statuses == [401] * 5 + [429] * 3
    assert 0 < int(log_in(client).headers["retry-after"]) <= 60


def test_a_rate_limit_is_for_one_client_and_one_minute(monkeypatch):
    limit = RateLimit(2)
    assert limit.wait_s("a") == 0
    limit.count("a", 2)
    assert (limit.wait_s("a"), limit.wait_s("b")) == (60, 0)
    later_s = time.monotonic() + 61
    monkeypatch.setattr("time.monotonic", lambda: later_s)
    assert limit.wait_s("a") == 0


def test_a_shared_link_shows_one_event_until_it_expires(station, client):
    station.doors.report(entry(2), b"other")
    picture, clip = (
        url.removeprefix("https://door.example") for url in station.access.links(station.config.web, "e1-1")
    )
    assert client.get(picture).content == b"jpeg"
    assert client.get(clip, headers={"range": "bytes=2-4"}).content == b"234"
    expires = picture.split("/")[3]
    _, expired = station.access.links(station.config.web.model_copy(update={"link_hours": -1}), "e1-1")
    for path in (picture.replace("e1-1", "e2-1"), clip.replace(expires, "9" + expires), httpx.URL(expired).path):
        assert client.get(path).status_code == 403


def test_a_large_request_is_refused(client):
    assert log_in(client, "x" * 200_000).status_code == 413
    chunks = (b"password=" + b"x" * 50_000 for _ in range(4))
    form = {"content-type": "application/x-www-form-urlencoded"}
    assert client.post("/login", content=chunks, headers=form).status_code == 413

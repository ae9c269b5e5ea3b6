import shutil

import pytest
from helpers import EXAMPLE, alerts
from playwright.sync_api import sync_playwright

import doorstep


def test_a_browser_shows_each_picture_and_clip_and_names_stay_text(tmp_path):
    name = "<img src=x onerror=alert(1)> é.mp4"
    shutil.copy(EXAMPLE, tmp_path / name)
    events = [event for event in doorstep.scan(tmp_path, out=tmp_path / "out") if event.label != "other"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page, requested = browser.new_page(viewport={"width": 390, "height": 1600}), []
        page.on("request", lambda request: requested.append(request.url))
        page.goto((tmp_path / "out/index.html").as_uri())
        page.wait_for_function("[...document.querySelectorAll('video')].every(video => video.duration > 0)")
        page.wait_for_function("[...document.images].every(image => image.naturalWidth > 0)")
        assert page.locator("img").count() == len(events) == 2
        assert name in page.inner_text("article")
        assert page.evaluate("document.querySelector('video').duration") >= events[0].end_s - events[0].start_s + 4
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert all(url.startswith(("file:", "data:")) for url in requested)
    assert alerts(doorstep.scan(tmp_path)) == ["delivery", "pickup"], "saved clips are not scanned again"


def test_someone_elses_page_is_never_overwritten(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(doorstep.DoorstepError, match="choose another folder"):
        doorstep.scan(EXAMPLE, out=tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"

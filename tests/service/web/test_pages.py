import shutil

from playwright.sync_api import expect
from servers import wait_for
from watching import add_reviews, entry, log_in

from doorstep.service.learning import in_force

NAME = '<img src=x onerror=alert(1)> "é" 5%\''

expect.set_options(timeout=30_000)


def test_a_user_on_a_phone_reviews_clears_draws_and_learns(serve, browser, clip, tmp_path):
    shutil.copy(clip, tmp_path / "inbox/<b>é.mp4")
    station, url = serve(cameras={NAME: {"folder": "inbox"}, "back": {"folder": "missing"}})
    station.access.set_password("right password")
    page, requested, faults = log_in(browser, url, "right password"), [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))

    def fits():
        return page.evaluate("document.documentElement.scrollWidth") <= 390

    expect(page.locator(".has-parcel")).to_contain_text(NAME)
    expect(page.locator(".door .problem")).to_contain_text("no such file")
    station.doors.report(entry(1, "unsure", NAME), None)
    expect(page.locator(".event").first).to_contain_text("Possible delivery")
    assert fits()
    page.click("#e1-1-other")
    expect(page.locator(".unsure-first")).to_have_count(0)
    assert station.store.get("e1-1").review == "other"
    page.click(".toast button")
    expect(page.locator(".unsure-first .event")).to_have_count(1)
    page.click("[data-clear]")
    expect(page.locator(".has-parcel")).to_have_count(0)

    page.click("text=Parcel delivered")
    expect(page.locator("dl")).to_contain_text("<b>é.mp4")
    assert fits()

    add_reviews(station.store, NAME)
    page.click("nav >> text=Cameras")
    page.locator("[name=pickup]").first.click()
    wait_for(lambda: not station.doors[NAME].alerts["pickup"], "the switch")
    page.locator("[data-learn]").first.click()
    expect(page.locator(".toast")).to_contain_text("fall from 6 to 0")
    assert fits()
    page.click("[data-unlearn]")
    expect(page.locator(".toast")).to_contain_text("Back to the model alone")
    assert in_force(station.store.database, NAME, station.store.model) is None

    page.locator("text=Draw").first.click()
    expect(page.locator(".canvas img")).to_be_visible()
    page.click("[data-add=zones]")
    page.locator("#corner-0").hover()
    page.mouse.down()
    page.mouse.move(0, 0, steps=3)
    page.mouse.up()
    page.click("#save")
    expect(page.locator(".toast")).to_contain_text("Saved")
    assert station.cameras[NAME].watcher.view.zones == (((0, 0), (0.75, 0.45), (0.75, 0.9), (0.25, 0.9)),)
    assert fits()

    page.click("[data-logout]")
    page.wait_for_selector("#password")
    assert faults == []
    assert all(each.startswith((f"{url}/", "data:")) for each in requested)

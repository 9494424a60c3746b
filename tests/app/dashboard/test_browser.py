"""Chromium on two real boxes and a broker. Their alerts are stored, so it needs no live video."""

import csv
import json
import re
import time

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from tests.app.dashboard.served import USER, USERS, client, sign_in, sounds, window
from tests.app.store.alerts import alert, finished
from tests.running import DEMO, ffmpeg
from tests.serving import Service

CAMERA, OTHER = '<img src=x> & "hall"/#1?', "gate/<i>1</i>"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
BEGAN = time.time() - 7200
FALL = alert(100, CAMERA, "fall", "S3", BEGAN)


@pytest.fixture(scope="module")
def service(tmp_path_factory, mqtt):
    arming = {"night/<u>": {"kinds": ["fight"], "switch": True}}
    box = Service(tmp_path_factory.mktemp("office"), {"users": USERS}, mqtt=mqtt, arming=arming)
    with box.store() as store:
        with store.database.transaction():
            for second in range(40):
                finished(store, alert(second, began=BEGAN))
            store.acknowledge(finished(store, FALL).id, "bo", BEGAN + 110)
        snapshot = store.media.path(FALL.id, "snapshot")
        snapshot.parent.mkdir(parents=True)
        ffmpeg("-i", DEMO, "-frames:v", 1, snapshot)
        store.media.path(FALL.id, "clip").write_bytes(DEMO.read_bytes())
    with box:
        yield box


@pytest.fixture
def page(service, browser, request):
    with window(browser, **getattr(request, "param", {})) as page:
        page.goto(service.url)
        sign_in(page)
        expect(page.get_by_role("navigation")).to_be_visible()
        yield page


def test_history_is_paged_filtered_marked_and_exported(page):
    page.get_by_role("navigation").get_by_text("History").click()
    rows = page.locator(".row")
    expect(page.get_by_label("Timeline")).to_contain_text("41 alerts")
    expect(rows).to_have_count(30)
    page.get_by_role("link", name="Older").click()
    expect(rows).to_have_count(11)
    page.get_by_label("Camera").select_option(CAMERA)
    expect(rows).to_have_count(1)
    page.locator("a.bar:only-of-type").click()
    expect(page.get_by_label("Period")).to_have_value("custom")
    rows.filter(has_text=CAMERA).click()
    page.get_by_role("button", name="False alert").click()
    expect(page.get_by_role("button", name="False alert")).to_have_attribute("aria-pressed", "true")
    page.go_back()
    page.get_by_label("State").select_option("true")
    expect(page.get_by_text("No alerts match")).to_be_visible()
    page.get_by_label("State").select_option("false")
    expect(rows).to_have_count(1)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    (row,) = csv.DictReader(download.value.path().read_text().splitlines())
    assert (row["id"], row["camera"], row["verdict"]) == (FALL.id, CAMERA, "false")


def test_the_stores_api(service):
    with client(service.url) as http:
        part = http.get(f"api/alerts/{FALL.id}/clip", headers={"Range": "bytes=4-99"})
        assert (part.status_code, part.content) == (206, DEMO.read_bytes()[4:100])
        lines = http.get("api/export.jsonl", params={"level": "S3"}).text.splitlines()
        assert [json.loads(line)["state"] for line in lines] == ["raised", "cleared"]
        for path, status in {
            f"alerts/{FALL.id}/skeletons": 404,
            "alerts/abc": 404,
            "alerts/%2E%2E/clip": 400,
            "history?since=nan": 400,
            "history?limit=100000": 400,
            "history?level=S4": 400,
            "timeline?since=5&until=5": 400,
            "zones?camera=nowhere": 400,
        }.items():
            assert http.get(f"api/{path}").status_code == status, path


def test_disarming_is_shown_on_every_page_and_noted(page):
    page.get_by_role("navigation").get_by_text("Health").click()
    page.get_by_role("switch").click()
    expect(page.locator(".journal")).to_contain_text(f"{USER} switched 'night/<u>' off")
    page.get_by_role("navigation").get_by_text("History").click()
    banner = page.locator(".banner", has_text="“night/<u>” is disarmed")
    banner.get_by_role("link").click()
    page.get_by_role("switch").click()
    expect(banner).to_have_count(0)


@pytest.mark.parametrize("page", [PHONE], indirect=True)
def test_at_night_on_a_phone_every_page_fits_and_is_dim_red(page, service):
    page.get_by_label("Night palette").click()
    page.reload()
    for place, last in {
        "history": ".row img",
        f"alert?id={FALL.id}": ".account img",
        "health": ".journal dd",
        "boxes": ".box",
    }.items():
        page.goto(f"{service.url}#/{place}")
        expect(page.locator(last).first).to_be_visible()
        assert page.locator("main").evaluate("main => main.scrollWidth") <= 360, place
        seen = cv2.imdecode(np.frombuffer(page.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        assert (seen[..., :2] > 50).sum() < 100, place  # rounded corners leak a little
        assert 2 < seen[..., 2].mean() < 50, place


def test_a_muted_page_says_so_and_an_ended_login_is_loud(page, service, browser):
    with window(browser, storage_state=page.context.storage_state()) as wall:
        # Playwright's own scripts count as a click, so none may run before the page has loaded.
        with wall.expect_response("**/api/status"):
            wall.goto(service.url)
        wall.get_by_role("button", name="Turn sound on").click()
        expect(wall.get_by_text("Alerts are silent")).to_have_count(0)
        page.get_by_label("Sign out").click()
        expect(wall.get_by_text("You have been signed out")).to_be_visible()
        sounds(wall)
        expect(page.get_by_label("Password")).to_be_visible()
        expect(page.locator(".loud")).to_have_count(0)
        sign_in(wall, "not this one")
        expect(wall.get_by_text("The name or the password is wrong")).to_be_visible()
        sign_in(wall)
        expect(wall.locator(".loud")).to_have_count(0)


def test_a_server_that_stops_is_loud_and_its_return_needs_no_login(page, service):
    service.stop()
    expect(page.locator(".loud")).to_contain_text("No contact with the server")
    sounds(page)
    page.get_by_role("button", name="Hush").click()
    expect(page.get_by_role("button", name="Hushed")).to_be_disabled()
    service.start()
    expect(page.locator(".loud")).to_have_count(0)
    expect(page.get_by_label("Sign out")).to_be_visible()


def test_another_boxs_alert_sounds_here_and_its_silence_is_flagged(page, mqtt, tmp_path):
    other = Service(tmp_path, box=OTHER, mqtt=mqtt)
    fight = alert(1, CAMERA, "fight", "S3", BEGAN)
    flood = alert(2, CAMERA, "flood", "S3", BEGAN)
    with other.store() as store:
        finished(store, fight)
        finished(store, flood)
    with other:
        call = page.locator(".call", has_text="Fight")
        expect(call).to_contain_text(f"{OTHER} · {CAMERA}")
        expect(page).to_have_title(re.compile(r"^\(2\)"))
        sounds(page)
        call.get_by_role("button", name="Acknowledge").click()
        expect(call).to_have_count(0)
        with other.store() as store:
            assert USER in store.incident(fight.id).acknowledged_by
    page.get_by_role("navigation").get_by_text("Boxes").click()
    expect(page.locator(".box.raised h2")).to_have_text(OTHER)
    expect(page.locator(".call", has_text="System fault")).to_contain_text("gone silent")
    call = page.locator(".call", has_text="Flood")
    call.get_by_role("button", name="Dismiss here").click()
    expect(call).to_have_count(0)

"""Chromium on a real service, whose camera shows a fall every 12 s."""

import signal
import socket
import time

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.app.dashboard.served import USER, USERS, client, sign_in, sounds, window
from tests.broker import eventually
from tests.running import DEMO
from tests.serving import Service

CAMERA, DEAD = "hall/<b>1</b> & #2?", "yard"
SECRET = "s3cr3t"
LOOP_S = 12


@pytest.fixture(scope="module")
def service(tmp_path_factory, yolo_checkpoint):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        cameras = {CAMERA: str(DEMO), DEAD: f"rtsp://admin:{SECRET}@{address}/main"}
        folder = tmp_path_factory.mktemp("box")
        with Service(folder, {"users": USERS}, cameras=cameras, fps=10) as box:
            box.hidden = SECRET, address, str(DEMO)
            yield box


@pytest.fixture(scope="module")
def page(service, browser):
    with window(browser, has_touch=True) as page:
        page.goto(service.url)
        sign_in(page)
        yield page


@pytest.fixture(scope="module")
def http(service):
    with client(service.url) as signed_in:
        yield signed_in


def visit(page, name):
    page.get_by_role("navigation").get_by_text(name).click()


def place(page, x, y):
    """Of a share of the editor's picture, on the page."""
    box = page.locator(".outlines").bounding_box()
    return box["x"] + x * box["width"], box["y"] + y * box["height"]


def press(page, name):
    page.get_by_role("main").get_by_role("button", name=name, exact=True).click()


def saved(page, http, camera):
    press(page, "Save")
    expect(page.get_by_text("Saved, and in effect")).to_be_visible()
    return http.get("api/zones", params={"camera": camera}).json()["zones"]


def hall(http):
    return http.get("api/status").json()["cameras"][0]


@pytest.fixture(scope="module")
def ignored_since(page, http):
    """Draws an `ignore` zone over the hall. Other tests run while the video goes round once."""
    eventually(lambda: any(person["doing"] for person in hall(http)["persons"]))
    visit(page, "Zones")
    expect(page.locator(".screen.live")).to_be_visible()
    press(page, "Add a zone")
    for corner in (0.005, 0.01), (0.995, 0.01), (0.995, 0.99), (0.005, 0.99), (0.005, 0.01):
        page.mouse.click(*place(page, *corner))
    page.get_by_label("Zone kind").select_option("ignore")
    assert [zone["kind"] for zone in saved(page, http, CAMERA)] == ["ignore"]
    return time.time() + 4  # a fall that has begun is still followed


def test_a_fall_appears_sounds_plays_and_is_acknowledged(page, service):
    tile = page.locator(".tile", has_text=CAMERA)
    expect(tile.locator(".screen.live")).to_be_visible()
    expect(tile.locator(".person").first).to_be_visible()
    call = page.locator(".call.S3", has_text="Fall").last
    expect(call).to_contain_text("body heights")
    sounds(page)
    call.get_by_role("link", name="View").click()
    video = page.locator("video")
    eventually(lambda: video.evaluate("video => video.videoWidth > 0 && video.currentTime > 0.5"))
    expect(page.get_by_alt_text("At the moment of the alert")).to_be_visible()
    incident = page.url.split("id=")[1]
    page.locator(f".call:has([href$='{incident}'])").get_by_text("Acknowledge").click()
    expect(page.locator(".facts")).to_contain_text(USER)
    expect(page.locator(f".call [href$='{incident}']")).to_have_count(0)
    with service.store() as store:
        assert store.incident(incident).acknowledged_by == USER
    # Only the whole clip, which replaces the seconds before the fall, is this long.
    eventually(lambda: video.evaluate("video => video.duration > 14"))


@pytest.mark.usefixtures("ignored_since")
def test_a_dead_camera_is_shown_as_one_and_no_address_is_told(page, service, http):
    visit(page, "Live")
    expect(page.locator(".tile", has_text=DEAD).locator(".veil")).to_have_text("Camera lost")
    assert http.get("health").status_code == 503
    eventually(lambda: http.get("api/history", params={"camera": DEAD}).json())
    paths = "status", "history", "journal", "export.csv", "export.jsonl"
    told = "".join(http.get(f"api/{path}").text for path in paths)
    assert not [each for each in service.hidden if each in told]


def test_zones_are_edited_by_touch_keyboard_and_mouse(page, http):
    visit(page, "Zones")
    page.get_by_label("Camera").select_option(DEAD)
    press(page, "Add a zone")
    for corner in (0.2, 0.2), (0.8, 0.8), (0.8, 0.2), (0.2, 0.8):
        page.touchscreen.tap(*place(page, *corner))
    press(page, "Finish")
    page.get_by_label("Zone name").fill("__proto__/<b>")
    press(page, "Save")
    expect(page.locator(".failure")).to_contain_text("'__proto__/<b>': the outline crosses itself")
    page.get_by_label("Corner 2", exact=True).press("Delete")
    page.get_by_label("Corner 1", exact=True).press("Shift+ArrowLeft")
    page.mouse.move(*place(page, 0.8, 0.2))
    page.mouse.down()
    page.mouse.move(*place(page, 1.05, 0.3), steps=3)
    page.mouse.up()
    visit(page, "Health")
    page.go_back()
    (zone,) = saved(page, http, DEAD)
    assert zone["name"] == "__proto__/<b>"
    assert np.allclose(zone["points"], [[0.15, 0.2], [1, 0.3], [0.2, 0.8]], atol=0.01)

    press(page, "Delete __proto__/<b>")
    http.put("api/zones", params={"camera": DEAD}, json={"zones": [zone | {"name": "theirs"}]})
    press(page, "Save")
    expect(page.locator(".failure")).to_contain_text("Someone else has changed")
    press(page, "Discard")
    press(page, "Delete theirs")
    assert saved(page, http, DEAD) == []


def test_no_fall_is_raised_in_the_drawn_zone(http, ignored_since):
    eventually(lambda: time.time() > ignored_since + LOOP_S + 1)
    eventually(lambda: {person["doing"] for person in hall(http)["persons"]} == {"ignored"})
    assert hall(http)["fps"] > 0
    assert not http.get("api/history", params={"kind": "fall", "since": ignored_since}).json()


def test_a_server_that_hangs_is_loud_and_the_page_recovers(page, service):
    visit(page, "Live")
    screen = page.locator(".tile", has_text=CAMERA).locator(".screen")
    expect(screen).to_contain_class("live")
    service.process.send_signal(signal.SIGSTOP)
    try:
        expect(page.locator(".loud")).to_contain_text("No contact with the server")
        expect(screen).to_contain_class("stale")
        eventually(lambda: page.evaluate("notes.includes(392)"))  # no alert has this note
    finally:
        service.process.send_signal(signal.SIGCONT)
    expect(page.locator(".loud")).to_have_count(0)
    expect(screen).to_contain_class("live")

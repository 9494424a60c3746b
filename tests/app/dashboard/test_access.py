"""Who may use the dashboard of a real service, and who may not."""

import socket
import ssl
import subprocess
from contextlib import ExitStack

import httpx
import pytest

from standwatch.app.dashboard import attempts, passwords
from standwatch.app.dashboard.api import history, live, zones
from standwatch.app.dashboard.connections import MOST_CONNECTIONS
from tests.app.dashboard.served import PASSWORD, USER, USERS, client
from tests.broker import eventually
from tests.serving import Service

TOKEN = "a token for the scraper"
PUBLIC = "https://watch.example"
LOGIN = {"user": USER, "password": PASSWORD}


@pytest.fixture(scope="module")
def service(tmp_path_factory, mqtt):
    dashboard = {"users": USERS, "metrics_token": TOKEN, "url": PUBLIC, "proxy": "127.0.0.1"}
    with Service(tmp_path_factory.mktemp("box"), dashboard, mqtt=mqtt) as started:
        yield started


@pytest.fixture(scope="module")
def guard(service):
    with client(service.url) as http:
        yield http


@pytest.fixture
def stranger(service):
    with client(service.url, signed_in=False) as http:
        yield http


@pytest.mark.parametrize(
    ("method", "path"),
    [(*r.methods, r.path) for each in (history, live, zones) for r in each.router.routes],
)
def test_a_stranger_gets_nothing(stranger, method, path):
    path = path.format(form="csv", incident="ab", piece="clip")
    assert stranger.request(method, path, json={}).status_code == 401


def test_health_and_metrics_give_details_only_for_the_token(stranger):
    eventually(lambda: stranger.get("health").status_code == 200)
    assert stranger.get("health").json() == {"healthy": True}
    assert stranger.get("metrics").status_code == 401
    assert stranger.get("metrics", headers={"Authorization": b"Bearer \xe9"}).status_code == 401
    stranger.headers["Authorization"] = f"Bearer {TOKEN}"
    assert stranger.get("health").json() == {"healthy": True, "problems": []}
    assert "standwatch_info" in stranger.get("metrics").text
    assert stranger.get("api/status").status_code == 401


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
        {"Host": "[broken"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
    ],
)
def test_another_site_can_neither_read_nor_drive_it(guard, headers):
    assert guard.get("api/status", headers=headers).status_code == 403
    assert guard.post("api/logout", json={}, headers=headers).status_code == 403
    assert guard.get("api/status").status_code == 200


def test_a_form_cannot_drive_it(guard):
    sent = guard.post("api/logout", content="{}", headers={"Content-Type": "text/plain"})
    assert sent.status_code == 403


def test_another_site_may_link_to_it_but_not_frame_it(stranger):
    page = stranger.get("", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert page.headers["Cross-Origin-Resource-Policy"] == "same-origin"


@pytest.mark.parametrize("host", [{}, {"Host": "watch.example"}])
def test_it_works_behind_a_proxy_that_keeps_or_changes_the_host(stranger, host):
    answer = stranger.post("api/login", json=LOGIN, headers={"Origin": PUBLIC, **host})
    assert answer.status_code == 204
    for cookie in answer.headers.get_list("Set-Cookie"):
        assert {"HttpOnly", "SameSite=strict", "Secure"} <= set(cookie.split("; "))


def test_guessing_is_stopped_and_locks_nobody_else_out(service, stranger):
    shared = {"X-Forwarded-For": "192.0.2.7"}

    def guess():
        return stranger.post("api/login", json=LOGIN | {"password": "guess"}, headers=shared)

    with client(service.url, headers=shared) as known:
        assert [guess().status_code for _ in range(attempts.TRIES)] == [401] * attempts.TRIES
        eventually(lambda: "Retry-After" in guess().headers)
        assert known.post("api/login", json=LOGIN).status_code == 204
    assert stranger.post("api/login", json=LOGIN).status_code == 204


def test_bad_requests_get_one_line_and_no_echo(stranger):
    as_json = {"Content-Type": "application/json"}
    wrong = stranger.post("api/login", json={"user": 5, "password": PASSWORD})
    assert (wrong.status_code, wrong.json()) == (
        400,
        {"detail": "user: Input should be a valid string"},
    )
    for body in (
        b"{",
        b"[]",
        b"\xff",
        b'{"user": "\\ud800", "password": "\\ud800"}',
        b'{"\\ud800": 1}',
    ):
        assert stranger.post("api/login", content=body, headers=as_json).status_code in (400, 401)
    for body in b" " * 1_000_001, iter([b" " * 500_001] * 2):
        assert stranger.post("api/login", content=body, headers=as_json).status_code == 413


def test_idle_connections_give_way(service, guard):
    with ExitStack() as stack:
        address = "127.0.0.1", service.port
        idle = [
            stack.enter_context(socket.create_connection(address, 60))
            for _ in range(MOST_CONNECTIONS + 10)
        ]
        assert idle[0].recv(1) == b""
        assert guard.get("api/status").status_code == 200


def test_sessions_outlast_a_crash_but_not_a_logout_or_a_new_password(tmp_path, mqtt):
    users = USERS | {"bo": passwords.hashed("the old one")}
    service = Service(tmp_path, {"users": users}, mqtt=mqtt | {"prefix": "own"})
    with (
        service,
        client(service.url) as wall,
        client(service.url) as left,
        client(service.url, False) as bo,
    ):
        bo.post("api/login", json={"user": "bo", "password": "the old one"}).raise_for_status()
        copied = httpx.Cookies(left.cookies)
        left.post("api/logout", json={}).raise_for_status()
        left.cookies = copied
        service.process.kill()
        service.process.wait()
        users["bo"] = passwords.hashed("the new one")
        service.start()
        assert [each.get("api/status").status_code for each in (wall, left, bo)] == [200, 401, 401]
        with service.store() as store:
            kept = str(store.recall("dashboard-sessions-1"))
        assert USER in kept
        assert wall.cookies[f"standwatch-{service.port}"] not in kept


def test_tls_with_no_store_and_no_login(tmp_path, mqtt):
    pem = tmp_path / "box.pem"
    options = "-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", pem, "-out", tmp_path / "own.pem"]
    subprocess.run(["openssl", "req", *options.split(), *names], check=True, capture_output=True)
    pem.write_text(pem.read_text() + (tmp_path / "own.pem").read_text())
    (tmp_path / "store" / "events.sqlite3").mkdir(parents=True)
    service = Service(
        tmp_path, {"certificate": "box.pem"}, box="tls", mqtt=mqtt | {"prefix": "tls"}
    )
    service.url = service.url.replace("http", "https")
    with service, client(service.url, False, verify=ssl.create_default_context(cafile=pem)) as http:
        health = http.get("health")
        assert health.status_code == 503
        assert "store" in str(health.json()["problems"])
        assert http.get("api/history").status_code == 503
        (fault,) = eventually(lambda: http.get("api/status").json()["incidents"])
        assert http.post("api/acknowledge", json={"id": fault["id"]}).status_code == 204
        assert http.get(f"api/alerts/{fault['id']}").json()["acknowledged_by"] == "the dashboard"
        # A proxy would open it to everyone.
        assert http.get("api/status", headers={"X-Forwarded-For": "192.0.2.7"}).status_code == 403

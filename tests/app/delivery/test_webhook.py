import base64
import hmac
import json
import logging
import time
from contextlib import suppress

from standwatch.app.delivery import webhook
from tests.app.delivery.parts import SECRET, Receiver, cleared, raised
from tests.broker import eventually, free_port


def test_the_signature_is_that_of_the_standards_own_example():
    key, name = base64.b64decode("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw"), "msg_p5jXN8AQM9LWM0D4loKWxJek"
    signed = webhook.signature(key, name, "1614265330", b'{"test": 2432232314}')
    assert signed == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_a_request_is_the_events_line_and_more_signed_and_direct(serve, receiver, monkeypatch):
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{free_port()}")
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    fall = raised(camera="舰桥\n")
    serve(webhooks=receiver.hook(headers={"X-Key": "k"})).announce(fall)
    _, headers, raw = eventually(lambda: receiver.requests)[0]
    assert json.loads(raw) == json.loads(fall.incident.raised.to_json()) | {
        "format": 1,
        "message_id": fall.id,
        "news": "raised",
        "box": "box",
        "late": False,
        "acknowledgement": None,
        "headline": f"FALL, person {fall.incident.raised.track}",
        "reason": "'fall' for 1.0 s",
    }
    signed = f"{headers['webhook-id']}.{headers['webhook-timestamp']}.".encode() + raw
    digest = hmac.digest(base64.b64decode(SECRET[6:]), signed, "sha256")
    assert headers["webhook-signature"] == f"v1,{base64.b64encode(digest).decode()}"
    assert (headers["x-key"], headers["content-type"]) == ("k", "application/json")


def test_filters_pass_whole_incidents(serve, receiver):
    box, fall = serve(webhooks=receiver.hook(level="S2", kinds=["fall"])), raised()
    box.announce(raised("S1"), raised(kind="fight"), fall, cleared(fall))
    eventually(lambda: box.rows() == 0)
    assert receiver.ids() == [fall.id, cleared(fall).id]


def test_tls_is_verified(serve, certificates):
    with Receiver(certificates) as secure:
        box = serve(webhooks=secure.hook())
        box.announce(fall := raised())
        assert "CERTIFICATE_VERIFY_FAILED" in eventually(lambda: box.destination.problem)
        box.dispatch.close()
        assert not secure.requests
        serve(webhooks=secure.hook(ca=certificates / "ca.crt"))
        assert eventually(secure.ids) == [fall.id]


def test_an_answer_that_never_ends_holds_nothing_up(serve, receiver, monkeypatch):
    def endless(start):
        def answer(_, handler):
            with suppress(OSError):
                handler.wfile.write(start)
                while True:
                    handler.wfile.write(b"x")
                    time.sleep(0.01)

        return answer

    receiver.answer = endless(b"HTTP/1.1 200 OK\r\n\r\n")
    box = serve(webhooks=receiver.hook())
    box.announce(raised())
    eventually(lambda: box.destination.delivered)
    monkeypatch.setattr(webhook, "TIMEOUT_S", 0.3)
    receiver.answer = endless(b"HTTP/1.1 200 OK\r\nslow: ")
    box.announce(raised())
    assert "no answer" in eventually(lambda: box.destination.problem)


def test_a_login_in_the_url_is_used_and_never_shown(serve, receiver, caplog):
    caplog.set_level(logging.DEBUG)
    receiver.answer = lambda *_: 500
    url = receiver.url.replace("//", "//me:hunter%402@") + "?token=hunter3"
    box = serve(webhooks=receiver.hook(url=url, headers={"X-Key": "hunter4"}))
    box.announce(raised())
    problem = eventually(lambda: box.destination.problem)
    path, headers, _ = receiver.requests[0]
    assert (path, headers["authorization"]) == ("/hook?token=hunter3", "Basic bWU6aHVudGVyQDI=")
    assert "answered 500" in caplog.text
    assert "hunter" not in problem + caplog.text

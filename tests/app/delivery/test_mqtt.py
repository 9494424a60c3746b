import json
import subprocess
from pathlib import Path
from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from standwatch.app.delivery.mqtt.topics import escaped
from standwatch.app.service.status import CameraStatus
from tests.app.delivery.parts import cleared, raised
from tests.broker import Broker, eventually

ROOT = "standwatch/box"


def on(broker, **more):
    return {"host": "127.0.0.1", "port": broker.port, **more}


def entities(subscriber):
    """What Home Assistant would now hold, by name."""
    latest = {each.topic: each.payload for each in subscriber.messages[:]}
    configs = [json.loads(v) for k, v in latest.items() if k.endswith("/config") and v]
    return {config["name"]: config for config in configs}


@given(st.text())
def test_any_name_is_one_level_of_a_topic_and_can_be_read_back(name):
    assert unquote(escaped(name)) == name
    assert not set(escaped(name)) & set("/+#$\0")


def test_alerts_outlast_an_outage_and_state_returns_after_it(broker, serve):
    heard, box = broker.subscriber(), serve("a/+", mqtt=on(broker))
    box.announce(first := raised(camera="舵/#"))
    eventually(lambda: heard.payloads("standwatch/a%2F%2B/alerts/%E8%88%B5%2F%23/fall"))
    eventually(lambda: box.rows() == 0)
    broker.stop()
    assert "no connection to the broker" in eventually(lambda: box.destination.problem)
    phone, fall = raised("S1"), raised()
    box.announce(phone, cleared(phone), fall)
    eventually(lambda: box.dispatch._couriers[0]._failed_at > 0)
    broker.start()
    eventually(lambda: heard.alerts()[-1]["news"] == "cleared")
    arrived = {body["message_id"]: body["late"] for body in heard.alerts()}
    expected = [(first.id, False), (fall.id, False), (phone.id, True), (cleared(phone).id, True)]
    assert list(arrived.items()) == expected
    later = broker.subscriber("standwatch/+/availability")
    eventually(lambda: later.latest("#") == b"online" and not box.destination.problem)
    box.dispatch.close()
    eventually(lambda: later.latest("#") == b"offline")


def test_a_wrong_password_is_shown_and_loses_nothing(tmp_path, serve, caplog):
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "me", "right"], check=True)
    with Broker(tmp_path / "broker", f"password_file {passwords}") as broker:
        heard = broker.subscriber()
        box = serve(mqtt=on(broker, username="me", password="hunter"))
        box.announce(fall := raised())
        assert "not authorized" in eventually(lambda: box.destination.problem)
        box.dispatch.close()
        serve(mqtt=on(broker, username="me", password="right"))
        assert eventually(heard.alerts)[0]["message_id"] == fall.id
    assert "hunter" not in caplog.text


def test_a_topic_that_is_forbidden_blocks_no_other(tmp_path, serve):
    (tmp_path / "acl").write_text(f"topic deny {ROOT}/alerts/vault/#\ntopic readwrite #\n")
    with Broker(tmp_path / "broker", f"acl_file {tmp_path / 'acl'}") as broker:
        heard, box = broker.subscriber(), serve(mqtt=on(broker))
        box.announce(raised(camera="vault"), phone := raised("S1"))
        assert eventually(heard.alerts)[0]["message_id"] == phone.id
        eventually(lambda: box.rows() == 0)
        assert box.destination.given_up == 1


def test_an_account_that_may_write_nothing_loses_nothing(tmp_path, serve):
    (tmp_path / "acl").write_text("topic read #\n")
    with Broker(tmp_path / "broker", f"acl_file {tmp_path / 'acl'}") as broker:
        heard, box = broker.subscriber(), serve(mqtt=on(broker))
        box.announce(fall := raised())
        eventually(lambda: "not authorized" in (box.dispatch._couriers[0]._problem or ""))
        (tmp_path / "acl").write_text("topic readwrite #\n")
        broker.restart()
        assert eventually(heard.alerts)[0]["message_id"] == fall.id


def test_a_broker_that_lets_no_commands_through_is_a_problem(tmp_path, serve):
    plugin = next(Path("/usr/lib").glob("*/mosquitto_dynamic_security.so"))
    rules = tmp_path / "rules.json"
    rules.write_text('{"defaultACLAccess": {"publishClientSend": true, "subscribe": false}}')
    with Broker(tmp_path / "broker", f"plugin {plugin}", f"plugin_opt_config_file {rules}") as one:
        box = serve(mqtt=on(one))
        assert f"subscribe to {ROOT}/acknowledge" in eventually(lambda: box.destination.problem)


@pytest.mark.parametrize("limit", ["max_packet_size", "message_size_limit"])
def test_a_message_that_is_too_large_blocks_nothing(tmp_path, serve, limit):
    with Broker(tmp_path / "broker", f"{limit} 2000") as broker:
        heard, box = broker.subscriber(), serve(mqtt=on(broker))
        box.announce(raised(camera="x" * 2000), phone := raised("S1"))
        assert eventually(heard.alerts)[0]["message_id"] == phone.id
        eventually(lambda: box.rows() == 0)
        assert box.destination.given_up == 1


@pytest.mark.parametrize(
    ("server", "ours", "problem"),
    [
        ("server", ["ca", "certificate", "key"], None),
        ("server", ["certificate", "key"], "CERTIFICATE_VERIFY_FAILED"),
        ("stranger", ["ca", "certificate", "key"], "mismatch"),
        ("server", ["ca"], "no connection"),
    ],
)
def test_tls_checks_both_ends(tmp_path, serve, certificates, server, ours, problem):
    files = {"cafile": "ca.crt", "certfile": f"{server}.crt", "keyfile": f"{server}.key"}
    lines = [f"{key} {certificates / name}" for key, name in files.items()]
    names = {"ca": "ca.crt", "certificate": "box.crt", "key": "box.key"}
    with Broker(tmp_path / "broker", "require_certificate true", *lines) as broker:
        box = serve(mqtt=on(broker, **{key: certificates / names[key] for key in ours}))
        box.announce(raised())
        if problem:
            assert problem in eventually(lambda: box.destination.problem)
            assert box.rows() == 1
        else:
            eventually(lambda: box.destination.delivered)


def test_commands_are_obeyed_unless_they_are_retained_or_make_no_sense(broker, serve):
    heard, one, two = broker.subscriber(), raised().incident, raised().incident
    heard.publish(f"{ROOT}/acknowledge", "all", retain=True)
    heard.publish(f"{ROOT}/arm/night%2F%23", "OFF", retain=True)
    box = serve(status={"incidents": (one, two)}, mqtt=on(broker))
    eventually(lambda: heard.latest(f"{ROOT}/status"))
    for junk in b"\xff", b"[" * 4000, b'{"incident": 1}', b'{"incident": "x"}', b"x" * 300_000:
        heard.publish(f"{ROOT}/acknowledge", junk)
        heard.publish(f"{ROOT}/arm/night%2F%23", junk)
    heard.publish(f"{ROOT}/arm/%FF", "OFF")
    heard.publish(f"{ROOT}/acknowledge", json.dumps({"incident": two.id, "by": "Li\n"}))
    eventually(lambda: box.now.incidents[1].acknowledged_by == "Li\\n (MQTT)")
    assert box.now.incidents[0] == one
    assert box.now.arming[0].armed
    assert box.destination.problem is None


def test_home_assistant_sees_and_drives_the_box(broker, serve):
    heard, box = broker.subscriber(), serve(mqtt=on(broker))
    eventually(lambda: heard.latest(f"{ROOT}/availability") == b"online")
    found = entities(heard)
    fall, switch, button = found["hall fall"], found["night/# armed"], found["Acknowledge"]
    assert len({each["unique_id"] for each in found.values()}) == len(found) == 7

    def is_available(entity):
        ways = entity["availability"]
        said = [heard.latest(each["topic"]).decode() for each in ways]
        return said == [each.get("payload_available", "online") for each in ways]

    assert (heard.latest(fall["state_topic"]), is_available(fall)) == (b"OFF", True)
    box.change(incidents=(raised().incident,))
    eventually(lambda: heard.latest(fall["state_topic"]) == b"ON")
    heard.publish(button["command_topic"], button["payload_press"])
    heard.publish(switch["command_topic"], "OFF")
    eventually(lambda: heard.latest(switch["state_topic"]) == b"OFF")
    assert not box.now.incidents[0].awaits_answer

    box.change(cameras=(CameraStatus("hall", "covered"),))
    eventually(lambda: not is_available(fall))
    assert is_available(found["hall camera fault"])

    heard.publish("homeassistant/status", "online")
    eventually(lambda: len(heard.payloads("homeassistant/+/+/+/config")) == 14)


def test_what_an_earlier_configuration_left_is_removed_and_another_boxs_is_not(broker, serve):
    heard, old = broker.subscriber(), serve(mqtt=on(broker))
    serve("other", {"cameras": (CameraStatus("deck"),)}, mqtt=on(broker))
    eventually(lambda: {"hall fall", "deck fall"} <= entities(heard).keys())
    old.dispatch.close()
    serve(status={"cameras": (CameraStatus("stairs"),)}, mqtt=on(broker))
    eventually(lambda: not any(name.startswith("hall") for name in entities(heard)))
    eventually(lambda: "stairs fall" in entities(heard))
    eventually(lambda: heard.latest(f"{ROOT}/state/alert/hall/fall") == b"")
    assert "deck fall" in entities(heard)
    assert heard.payloads("homeassistant/+/+/+/config").count(b"") == 3

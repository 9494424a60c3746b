import pickle
import subprocess
import sys

import pytest

from standwatch.app.config import load_config
from standwatch.app.delivery.dispatch import Dispatch
from standwatch.errors import UsageError
from tests.app.delivery.parts import SECRET

LOCAL = "mqtt: {host: 127.0.0.1, "
HOOK = f"webhooks: {{a: {{secret: {SECRET}, url: "


def loaded(folder, text):
    (folder / "box.yaml").write_text(text)
    return load_config(folder / "box.yaml")


def test_secrets_come_from_three_places_survive_pickling_and_stay_hidden(tmp_path, monkeypatch):
    (tmp_path / "key").write_text("hunter2\n")
    monkeypatch.setenv("HOOK", "hunter3")
    text = LOCAL + "username: me, password: hunter1}\n"
    text += "webhooks: {a: {secret: {file: key}, url: {env: HOOK}}}\n"
    text += "siren: {on_command: [curl, hunter4], off_command: [curl, hunter4]}"
    config = pickle.loads(pickle.dumps(loaded(tmp_path, text)))
    secrets = config.mqtt.password, config.webhooks["a"].secret, config.webhooks["a"].url
    assert [each.reveal("it") for each in secrets] == ["hunter1", "hunter2", "hunter3"]
    assert "hunter" not in repr(config)


# Nothing is started, so nothing is sent.
@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("mqtt: {host: 'mqtt://me:hunter@localhost'}", "only the name"),
        ("mqtt: {host: broker.invalid, username: me, password: hunter}", "in clear"),
        (LOCAL + "password: hunter}", "username"),
        (LOCAL + "username: me, password: 1234}", "quotes"),
        (LOCAL + "username: me, password: {env: NOT_SET}}", "NOT_SET"),
        (LOCAL + "username: me, password: {file: absent}}", "absent: No such file"),
        (LOCAL + "prefix: a/#}", "prefix"),
        (LOCAL + "ca: absent.crt}", "absent.crt: No such file"),
        (LOCAL + "ca: box.yaml}", "not PEM"),
        (LOCAL + "ca: ca.crt, tls: false}", "need TLS"),
        (LOCAL + "certificate: box.crt, key: server.key}", "own key"),
        (LOCAL + "certificate: box.crt, key: locked.key}", "passphrase"),
        ("webhooks: {a: {url: 'http://localhost/hunter'}}", "secret: field required"),
        ("webhooks: {a: {url: 'http://localhost', secret: hunter}}", "openssl rand"),
        (HOOK + "'file:///hunter'}}", "https://host/path"),
        (HOOK + "'http://localhost:hunter'}}", "https://host/path"),
        (HOOK + "'http://me:hunter@hook.invalid'}}", "in clear"),
        (HOOK + "'http://hook.invalid', headers: {Key: hunter}}}", "in clear"),
        (HOOK + "'http://localhost', headers: {Key: \"hunter\\nMore: 1\"}}}", "one line"),
        (HOOK + "'http://localhost', kinds: [falls]}}", "did you mean 'fall'"),
        ("siren: {}", "either `relay`"),
        ("siren: {on_command: [echo]}", "either `relay`"),
        ("siren: {on_command: [echo on], off_command: [echo]}", "cannot run 'echo on'"),
    ],
)
def test_a_bad_setting_gets_one_line_with_no_secret(certificates, text, words):
    with pytest.raises(UsageError, match=words) as refusal:
        Dispatch(loaded(certificates, text), None, None)
    assert "hunter" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize("way", ["tls: true", "port: 8883", "allow_cleartext: true"])
def test_a_password_may_leave_the_machine_by_tls_or_by_choice(tmp_path, way):
    text = f"mqtt: {{host: broker.invalid, username: me, password: hunter, {way}}}"
    assert Dispatch(loaded(tmp_path, text), None, None).destinations()[0].name == "mqtt"


def test_delivery_loads_no_video_or_inference_library():
    code = "import sys, standwatch.app.delivery.dispatch, standwatch.app.delivery.metrics;"
    code += "print(*{'cv2', 'gi', 'openvino', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == []

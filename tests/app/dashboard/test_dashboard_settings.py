"""The `dashboard:` section, `standwatch password`, and a start that cannot work."""

import socket

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from standwatch.app.config import load_config
from standwatch.app.dashboard import attempts, passwords
from standwatch.app.dashboard.server import Dashboard
from standwatch.app.dashboard.settings import DashboardSettings
from standwatch.configs.strict import validate
from standwatch.errors import UsageError
from tests.app.dashboard.served import USERS
from tests.running import standwatch


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"listen": "0.0.0.0:8080"}, "standwatch password"),
        ({"listen": "[::]:8080"}, "standwatch password"),
        ({"listen": "192.168.1.5:80"}, "standwatch password"),
        ({"url": "https://watch.example/"}, "standwatch password"),
        ({"listen": 8080}, "such as 127.0.0.1:8080"),
        ({"listen": "127.0.0.1"}, "such as 127.0.0.1:8080"),
        ({"listen": "127.0.0.1:99999"}, "such as 127.0.0.1:8080"),
        ({"listen": "127.0.0.1:80/x"}, "such as 127.0.0.1:8080"),
        ({"users": {"anna": "hunter2"}}, "not a password's hash"),
        ({"users": ["anna"]}, "name: hash"),
        ({"users": USERS, "proxy": "127.0.0.1"}, "`url`"),
        ({"users": USERS, "url": "https://anna:hunter2@watch.example"}, "leave the login out"),
        ({"key": "key.pem"}, "`certificate`"),
    ],
)
def test_unsafe_or_mistyped_settings_are_refused_with_the_fix(values, words):
    with pytest.raises(UsageError) as refusal:
        validate(DashboardSettings, values, "box.yaml")
    assert words in str(refusal.value)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("values", [{}, {"listen": "localhost:80"}, {"listen": "[::1]:0"}])
def test_loopback_needs_no_login(values):
    assert DashboardSettings(**values).address[0].is_loopback


def test_the_password_commands_lines_are_a_configuration(tmp_path):
    printed = standwatch("password", "no: #1", input="pass phrase \r\n").stdout
    assert "pass phrase" not in printed
    (tmp_path / "box.yaml").write_text(printed + "  listen: 0.0.0.0:8080\n")
    (stored,) = load_config(tmp_path / "box.yaml").dashboard.users.values()
    assert yaml.safe_load(printed)["dashboard"]["users"] == {"no: #1": stored}
    assert passwords.matches("pass phrase ", stored)
    assert not passwords.matches("pass phrase", stored)
    assert not passwords.matches("pass phrase ", None)
    assert stored != passwords.hashed("pass phrase ")


def test_a_short_password_is_refused():
    result = standwatch("password", "anna", input="short\n")
    assert (result.returncode, result.stdout) == (2, "")
    assert "8 to 1000" in result.stderr


def test_an_accent_matches_however_it_was_typed():
    assert passwords.matches("cafe\u0301 au lait", passwords.hashed("caf\xe9 au lait"))


@settings(max_examples=25)
@given(st.text(), st.ip_addresses(network="2001:db8::/64"))
def test_a_guesser_gains_nothing_from_a_made_up_mark_or_a_neighbouring_address(mark, address):
    assert not attempts.is_marked(mark, "hash")
    assert not attempts.is_marked(attempts.browser_mark("another hash", mark), "hash")
    assert attempts.network_of(str(address)) == "2001:db8::/64"


def test_a_port_in_use_is_one_line():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        listen = f"127.0.0.1:{taken.getsockname()[1]}"
        with pytest.raises(
            UsageError, match=rf"{listen}: address already in use.*dashboard.listen"
        ):
            Dashboard(DashboardSettings(listen=listen), None, None, None)


@pytest.mark.parametrize("name", ["missing.pem", "text.pem"])
def test_a_certificate_that_cannot_be_used_is_one_line(tmp_path, name):
    (tmp_path / "text.pem").write_text("no certificate")
    chosen = DashboardSettings(listen="127.0.0.1:0", certificate=tmp_path / name)
    with pytest.raises(UsageError, match=f"{name} and its key cannot be used"):
        Dashboard(chosen, None, None, None)


def test_a_token_that_could_be_guessed_is_refused():
    with pytest.raises(UsageError, match="metrics_token needs 16"):
        Dashboard(DashboardSettings(listen="127.0.0.1:0", metrics_token="abc"), None, None, None)

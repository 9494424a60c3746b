import hashlib
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from standwatch.engines import catalogue
from standwatch.engines.catalogue import (
    MissingModelError,
    Published,
    Url,
    WheelMember,
    fetch,
    find,
)
from standwatch.errors import UsageError

WEIGHTS = bytes(range(256)) * 500


def published(*origins):
    return Published("net.pt", hashlib.sha256(WEIGHTS).hexdigest(), "MIT", origins)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch, cache):
    (tmp_path / "own").mkdir()
    monkeypatch.setenv("STANDWATCH_MODELS", str(tmp_path / "own"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    return tmp_path / "own"


@pytest.fixture
def publisher():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            if self.path == "/gone":
                return self.send_error(404)
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/whole")
            if self.path not in ("/unsized", "/moved"):
                self.send_header("Content-Length", str(len(WEIGHTS)))
            self.end_headers()
            bodies = {"/cut": WEIGHTS[:999], "/other": WEIGHTS[::-1], "/moved": b""}
            return self.wfile.write(bodies.get(self.path, WEIGHTS))

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        server.asked = asked
        server.at = lambda path: Url(f"http://127.0.0.1:{server.server_port}/{path}")
        yield server
        server.shutdown()


@pytest.mark.parametrize("path", ["whole", "unsized", "moved"])
def test_weights_are_downloaded_once(publisher, path):
    weights = published(publisher.at(path))
    assert find(weights) is None
    assert fetch(weights).read_bytes() == WEIGHTS
    publisher.asked.clear()
    assert fetch(weights) == find(weights)
    assert not publisher.asked


@pytest.mark.parametrize(
    ("path", "reason"), [("gone", "Not Found"), ("cut", "SHA-256"), ("other", "SHA-256")]
)
def test_a_bad_download_is_explained_and_leaves_nothing(publisher, cache, path, reason):
    with pytest.raises(MissingModelError, match=rf"net\.pt.*{reason}.*/{path}.*STANDWATCH_MODELS"):
        fetch(published(publisher.at(path)))
    assert not list((cache / "weights").iterdir())


def test_the_next_origin_is_tried(publisher):
    weights = published(*map(publisher.at, ["gone", "other", "whole", "unsized"]))
    assert fetch(weights).read_bytes() == WEIGHTS
    assert publisher.asked == ["/gone", "/other", "/whole"]


def test_a_damaged_cached_copy_is_replaced(publisher):
    weights = published(publisher.at("whole"))
    fetch(weights).write_bytes(b"rot")
    assert fetch(weights).read_bytes() == WEIGHTS


def test_the_users_folder_comes_before_any_download(publisher, own_folder):
    (own_folder / "net.pt").write_bytes(WEIGHTS)
    assert fetch(published(publisher.at("whole"))) == own_folder / "net.pt"
    assert not publisher.asked


def test_a_wrong_file_of_the_users_is_reported_and_kept(publisher, own_folder):
    (own_folder / "net.pt").write_bytes(b"mine")
    with pytest.raises(UsageError, match=r"own/net\.pt is damaged or another model"):
        fetch(published(publisher.at("whole")))
    assert (own_folder / "net.pt").read_bytes() == b"mine"


def test_one_file_is_taken_from_a_wheel(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "nets-1.0-py3-none-any.whl", "w") as wheel:
        wheel.writestr("nets/net.pt", WEIGHTS)
        wheel.writestr(
            "nets-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: nets\nVersion: 1.0"
        )
        wheel.writestr("nets-1.0.dist-info/WHEEL", "Wheel-Version: 1.0")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    with pytest.raises(MissingModelError, match=r"nets==2\.0"):
        fetch(published(WheelMember("nets==2.0", "nets/net.pt")))
    assert fetch(published(WheelMember("nets==1.0", "nets/net.pt"))).read_bytes() == WEIGHTS


def test_entries_cannot_overwrite_each_other():
    files = [each.file for each in vars(catalogue).values() if isinstance(each, Published)]
    assert len(set(files)) == len(files) > 1


def test_a_known_re_export_is_taken_from_the_users_folder_but_never_downloaded(
    own_folder, publisher
):
    known = (hashlib.sha256(WEIGHTS[::-1]).hexdigest(),)
    weights = replace(published(publisher.at("other")), equivalents=known)
    with pytest.raises(MissingModelError, match="wrong SHA-256"):
        fetch(weights)
    (own_folder / weights.file).write_bytes(WEIGHTS[::-1])
    assert fetch(weights) == own_folder / weights.file

"""Messages, a service's controls, a web server and certificates, for the tests of delivery."""

import itertools
import json
import ssl
import subprocess
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standwatch.app.delivery.message import Message
from standwatch.app.service.status import ArmingStatus, CameraStatus, Status
from standwatch.app.store.incident import Incident
from standwatch.errors import UsageError
from standwatch.risk.events import Event, Instant

SECRET = "whsec_" + "c2VjcmV0" * 5
NOW = 1_800_000_000.0
_tracks = itertools.count()


def raised(level="S3", camera="hall", kind="fall"):
    evidence = {"action": kind, "for_s": 1.0}
    event = Event.raised(Instant(camera, 5.0, NOW), next(_tracks), kind, level, 0.9, evidence)
    return Message("raised", Incident(event), NOW)


def cleared(before):
    event = before.incident.raised
    end = event.cleared(Instant(event.camera, 9.0, NOW + 4), "got up")
    return Message("cleared", replace(before.incident, cleared=end), NOW + 4)


def acknowledged(before):
    incident = replace(before.incident, acknowledged_at=NOW + 6, acknowledged_by="Åse")
    return Message("acknowledged", incident, NOW + 6)


def reminder(before, count):
    return Message("reminder", before.incident, NOW + 60 * count, count)


class Service:
    """What `serve` is to a Dispatch."""

    def __init__(self, box):
        arming = ArmingStatus("night/#", True, "switched on", ("fall",), (), True)
        cameras = (CameraStatus("hall", "ok"),)
        self.now = Status(box, cameras=cameras, kinds=("fall", "camera_fault"), arming=(arming,))
        self.dispatch = self.database = None

    def change(self, **changes):
        self.now = replace(self.now, **changes)

    def announce(self, *messages):
        for message in messages:
            with self.database.transaction():
                self.dispatch.keep(message)
            self.dispatch.send(message, True)

    def rows(self):
        with self.database.reading() as sql:
            return sql.execute("SELECT count(*) FROM outbox").fetchone()[0]

    @property
    def destination(self):
        return self.dispatch.destinations()[0]

    def status(self):
        return self.now

    def acknowledge(self, incident, by):
        if incident not in [each.id for each in self.now.incidents]:
            raise UsageError(f"there is no alert {incident}")
        answer = {"acknowledged_at": NOW, "acknowledged_by": by}
        now = (replace(e, **answer) if e.id == incident else e for e in self.now.incidents)
        self.change(incidents=tuple(now))

    def arm(self, name, armed, by):
        if name != self.now.arming[0].name:
            raise UsageError(f"there is no switch {name}")
        self.change(arming=(replace(self.now.arming[0], armed=armed, why=by),))


class Receiver(ThreadingHTTPServer):
    """`answer(body, handler)` gives the status, or None if it has answered by itself."""

    def __init__(self, certificates=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"{'https' if certificates else 'http'}://127.0.0.1:{self.server_port}/hook"
        self.requests, self.taken = [], []
        self.answer = lambda body, handler: 204
        if certificates:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificates / "server.crt", certificates / "server.key")
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def hook(self, **more):
        return {"hook": {"url": self.url, "secret": SECRET, **more}}

    def ids(self):
        return [body["message_id"] for body in self.taken]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["content-length"]))
        self.server.requests.append((self.path, self.headers, raw))
        if code := self.server.answer(json.loads(raw), self):
            if code < 300:
                self.server.taken.append(json.loads(raw))
            self.send_response(code)
            self.send_header("location", "/elsewhere")
            self.end_headers()

    def log_message(self, *_):
        pass


def make_certificates(folder):
    """An authority, and from it `server` for 127.0.0.1, `box`, and `stranger` for another name."""

    def openssl(words):
        subprocess.run(["openssl", *words.split()], cwd=folder, check=True, capture_output=True)

    new = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
    openssl(f"{new} -subj /CN=ca -keyout ca.key -out ca.crt")
    for name, alias in ("server", "IP:127.0.0.1"), ("box", "DNS:box"), ("stranger", "DNS:other"):
        signed = f"-CA ca.crt -CAkey ca.key -addext subjectAltName={alias}"
        openssl(f"{new} {signed} -subj /CN={name} -keyout {name}.key -out {name}.crt")
    openssl("pkey -in box.key -aes128 -passout pass:word -out locked.key")
    return folder

"""What reaches a pseudo-terminal and a loopback socket, as pynmeagps reads it."""

import os
import re
import socket
import time
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime, timezone

import numpy as np
import pytest
from pynmeagps import NMEAReader, calc_checksum

from standwatch.app.config import Config, load_config
from standwatch.app.outputs.bnwas import output
from standwatch.app.outputs.bnwas.output import Bnwas
from standwatch.app.outputs.bnwas.settings import BnwasSettings
from standwatch.configs.strict import validate
from standwatch.errors import UsageError
from standwatch.pipelines.analysed import Analysed
from standwatch.pipelines.backend import Opened
from standwatch.risk.events import Event, Instant
from standwatch.risk.observations import Health
from standwatch.risk.skeleton_file import Header, Recording
from tests.risk.stage import SIZE, Figure, Stage, at_every_rate, frames
from tests.running import standwatch

POST = "site: {zones: {a: {kind: manned, points: [[0, 0], [0.6, 0], [0.6, 1], [0, 1]]}}}"
PACING = Figure(x=lambda t: 300 + 200 * np.sin(t))


class Port:
    def __init__(self):
        self._far, self.near = os.openpty()
        os.set_blocking(self._far, False)
        self.to = {"serial": os.ttyname(self.near)}

    def raw(self):
        received = b""
        with suppress(BlockingIOError):
            while True:
                received += os.read(self._far, 4096)
        return received.splitlines(keepends=True)

    def close(self):
        os.close(self._far)
        os.close(self.near)


class Listener:
    def __init__(self):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self._socket.setblocking(False)
        self.to, self.close = (
            {"udp": f"127.0.0.1:{self._socket.getsockname()[1]}"},
            self._socket.close,
        )

    def raw(self):
        received = []
        with suppress(BlockingIOError):
            while True:
                received.append(self._socket.recv(2000))
        return received


def parsed(line):
    return NMEAReader.parse(line, validate=3)  # its checksum and its type


def heard(unit):
    lines = unit.raw()
    assert all(line.endswith(b"\r\n") and len(line) <= 82 for line in lines)
    return [parsed(line) for line in lines]


@pytest.fixture(params=[Port, Listener])
def unit(request):
    with closing(request.param()) as opened:
        yield opened


@pytest.fixture
def listener():
    with closing(Listener()) as opened:
        yield opened


@pytest.fixture
def clock(monkeypatch):
    class Clock:
        t = 0.0

        def monotonic(self):
            return self.t

        def time(self):
            return 1.8e9 + self.t

    monkeypatch.setattr(output, "time", stopped := Clock())
    return stopped


def connected(complain=pytest.fail, live=("deck",), **settings):
    return closing(Bnwas(BnwasSettings(**settings), live, complain))


def alert(kind="asleep", track=1, camera="deck"):
    return Event.raised(Instant(camera, 0, 0), track, kind, "S2", 1, {})


def cleared(event):
    return event.cleared(Instant(event.camera, 1, 1), "woke")


def watch(bnwas, clock, *stretches, fps=5, awake=True, late_s=0, open_alerts=(), site=POST):
    stage, began = Stage(site), clock.t
    for seen, figures in frames(stretches, fps):
        stage.show(seen, figures)
        known, clock.t = stage.assessments[-1], began + seen.t
        for reading in known.readings.values():
            reading.awake = awake
        seen = replace(seen, time=clock.time() - late_s)
        bnwas.take(Analysed(seen, None, replace(known, open=open_alerts)))


def test_an_alarm_holds_until_its_last_incident_clears_and_the_all_clear_is_acknowledged(
    unit, clock
):
    first, second = alert(), alert(track=2)
    with connected(alarm=unit.to) as bnwas:
        for event in (first, alert("drowsy"), second, cleared(first)):
            bnwas.take(event)
        clock.t = 31
        bnwas.take(None)
        bnwas.take(cleared(second))
        clock.t = 99
        bnwas.take(None)
        sentences = heard(unit)
    told = [(each.alarmnum, each.alarmcond, each.alarmstate) for each in sentences]
    assert told == [("001", "A", "V")] * 3 + [("001", "V", "A")]
    assert sentences[0].alarmtext == "ASLEEP deck"
    assert sentences[2].timealarmchange == datetime.fromtimestamp(1.8e9, timezone.utc).time()


def test_any_camera_name_makes_a_valid_sentence(unit):
    name = "bro, $aft*\r\n^kök\\" + "x" * 90
    with connected(live=[name], alarm=unit.to) as bnwas:
        bnwas.take(alert(camera=name))
        assert [len(sentence.payload) for sentence in heard(unit)] == [5]


def test_the_ship_network_format_wraps_the_same_sentence(listener):
    with connected(alarm=listener.to | {"udp_format": "iec61162-450"}) as bnwas:
        bnwas.take(alert())
    header, tag, sentence = listener.raw()[0].decode().split("\\")
    assert (header, tag[:-3]) == ("UdPbC\0", "s:II0001,n:1")
    assert tag[-2:] == calc_checksum(tag[:-3])
    assert parsed(sentence.encode()).alarmcond == "A"


@at_every_rate
def test_fresh_activity_resets_and_presence_does_not(unit, clock, fps):
    with connected(reset=unit.to) as bnwas:
        watch(bnwas, clock, (16, PACING), (15, Figure(x=PACING.x(16))), fps=fps)
        assert [(e.tagcode, e.eventtext) for e in heard(unit)] == [
            ("BNWAS", "Operator activity")
        ] * 2


@pytest.mark.parametrize(
    ("cast", "how"),
    [
        ([PACING], {"awake": False}),
        ([PACING], {"open_alerts": (alert(),)}),
        ([PACING], {"late_s": 3}),
        ([PACING], {"site": POST.replace("manned", "controls")}),
        ([PACING, Health.FROZEN], {}),
        ([replace(PACING, doing="on_floor")], {}),
        ([Figure(x=lambda t: 300 + 30 * np.sin(t))], {}),
        ([], {}),
    ],
    ids=["unknown", "asleep", "stale", "elsewhere", "frozen", "crawling", "rolling", "unseen"],
)
def test_nothing_else_resets(listener, clock, cast, how):
    with connected(reset=listener.to) as bnwas:
        watch(bnwas, clock, (8, *cast), **how)
    assert heard(listener) == []


def test_each_output_is_off_until_configured_and_recordings_send_nothing(listener, clock):
    assert Config().bnwas == BnwasSettings(reset=None, alarm=None, recordings=False)
    with connected(alarm=listener.to) as bnwas:
        watch(bnwas, clock, (8, PACING))
    with connected(reset=listener.to) as bnwas:
        bnwas.take(alert())
    with connected(reset=listener.to, alarm=listener.to) as bnwas:
        bnwas.take(Opened("deck", 60))
        bnwas.take(alert())
        watch(bnwas, clock, (8, PACING))
    assert heard(listener) == []


def test_a_port_that_comes_back_gets_the_alarm_and_no_old_reset(tmp_path, clock):
    to, complaints = {"serial": tmp_path / "ttyUSB0"}, []
    with closing(Port()) as port, connected(complaints.append, reset=to, alarm=to) as bnwas:
        bnwas.take(alert("fall"))
        watch(bnwas, clock, (8, PACING))
        to["serial"].symlink_to(port.to["serial"])
        watch(bnwas, clock, (15, Figure()))
        assert [sentence.msgID for sentence in heard(port)] == ["ALR"]
    assert len(complaints) == 1
    assert "ttyUSB0: No such file" in complaints[0]


def test_a_port_that_nobody_reads_does_not_hold_up_the_watch():
    complaints, began = [], time.monotonic()
    with closing(Port()) as port, connected(complaints.append, alarm=port.to) as bnwas:
        while not complaints and time.monotonic() < began + 20:
            bnwas.take(alert())
    assert complaints


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reset": {}}, "no default destination"),
        ({"alarm": {"udp": "bnwas:10110"}}, "an IPv4 address and a port"),
        ({"reset": {"udp": "127.0.0.1:1", "text": "a,b"}}, "use ASCII without"),
        ({"reset": {"udp": "127.0.0.1:1", "text": "a" * 60}}, "by 6 characters"),
        ({"alarm": {"udp": "127.0.0.1:1", "numbers": {"fall": 1, "fight": 1}}}, "its own number"),
    ],
)
def test_a_mistake_is_named_with_its_fix(settings, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        validate(BnwasSettings, settings, "ship.yaml")


def test_run_sends_an_empty_bridges_alarm(listener, tmp_path):
    seen = [frame for frame, _ in frames([(4,)], 5)]
    Recording.of_observations(Header(size=SIZE), seen).save(tmp_path / "deck.npz")
    (config := tmp_path / "ship.yaml").write_text(
        "rules: {unattended: {enabled: true, after_s: 2}}\n"
        f"bnwas: {{recordings: true, alarm: {listener.to}}}"
    )
    assert load_config(config).bnwas.reset is None
    assert standwatch("run", tmp_path / "deck.npz", "--config", config).returncode == 0
    assert [sentence.alarmtext for sentence in heard(listener)] == ["UNATTENDED deck"]

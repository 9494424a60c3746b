import os
import socket
import time
from contextlib import closing
from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pynmeagps import calc_checksum

from standwatch.app.config import Config
from standwatch.app.readiness import check_ready
from standwatch.app.service.arming import Arming
from standwatch.app.service.arming_settings import ArmingSettings, ShipSpeedSettings
from standwatch.app.service.schedule import Period
from standwatch.app.service.ship_speed import ShipSpeed, knots_in
from standwatch.configs.strict import validate
from standwatch.errors import UsageError
from standwatch.pipelines.sources import resolve
from standwatch.risk.events import Event, Instant

MONDAY = datetime(2027, 1, 4)


def on(day, hour):
    return MONDAY + timedelta(days=day, hours=hour)


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("Mon-Fri 18:00-07:00", [(0, 18), (1, 6.9), (5, 6)], [(0, 6), (1, 7), (5, 18)]),
        ("sunday 22:00 – 6.00", [(6, 23), (0, 5)], [(6, 5), (0, 6)]),
        ("Sat, Sun", [(5, 0), (6, 23.9)], [(0, 0), (4, 23.9)]),
        ("Fri-Mon", [(4, 0), (6, 9), (0, 12)], [(1, 0), (3, 12)]),
        ("8:30-24:00", [(2, 8.5), (6, 23.9)], [(2, 8.4), (3, 0)]),
    ],
)
def test_a_period_holds_as_it_reads(text, inside, outside):
    period = Period.parse(text)
    assert all(period.holds(on(*when)) for when in inside)
    assert not any(period.holds(on(*when)) for when in outside)


@pytest.mark.parametrize(
    "text", ["", "nights", "Mo", "25:00-26:00", "8:00-8:00", "Mon-Wed-Fri", "118:00-19:00", "8-17"]
)
def test_an_unclear_period_is_refused(text):
    with pytest.raises(ValueError, match="cannot read"):
        Period.parse(text)


def alert(kind="unattended", camera="deck"):
    return Event.raised(Instant(camera, 1, 2), None, kind, "S2", 1, {})


def arming(notes, **group):
    return Arming({"g": ArmingSettings(kinds="unattended", **group)}, notes.append)


def test_a_held_alert_comes_through_if_it_lasts_until_arming():
    notes = []
    gate = arming(notes, schedule="18:00-07:00", cameras="deck")
    gate.update(on(0, 12), None)
    assert not gate.admits(alert())
    assert gate.admits(alert("fall"))
    assert gate.admits(alert(camera="hall"))
    assert gate.update(on(0, 18), None) == [alert()]
    assert gate.admits(alert().cleared(Instant("deck", 3, 4), "over"))
    assert [note.split(" is ")[1] for note in notes] == [
        "disarmed: outside its schedule",
        "armed: within its schedule",
    ]


def test_a_held_alert_that_ends_is_never_heard_of():
    gate = arming([], switch=True)
    gate.switched_off = {"g": "ann"}
    gate.update(MONDAY, None)
    assert not gate.admits(alert())
    assert not gate.admits(alert().cleared(Instant("deck", 3, 4), "over"))
    gate.switched_off = {}
    assert gate.update(MONDAY, None) == []


@pytest.mark.parametrize(
    ("group", "when", "knots", "armed"),
    [
        ({"above_knots": 1}, MONDAY, 0.2, False),
        ({"above_knots": 1}, MONDAY, 1.0, True),
        ({"above_knots": 1}, MONDAY, None, True),
        ({"schedule": "Sun"}, datetime(1970, 1, 1), None, True),
        ({"schedule": "Sun", "above_knots": 1}, MONDAY, 9, False),
    ],
)
def test_what_cannot_be_known_counts_as_armed(group, when, knots, armed):
    gate = arming([], **group)
    gate.update(when, knots)
    assert gate.wants(alert()) == armed


def nmea(body):
    return f"${body}*{calc_checksum(body)}\r\n".encode()


RMC = "GPRMC,123519,{},4807.038,N,01131.000,E,022.4,084.4,230394,003.1,W"


@pytest.mark.parametrize(
    ("data", "knots"),
    [
        (nmea(RMC.format("A")), [22.4]),
        (nmea(RMC.format("V")), []),
        (nmea("GPVTG,054.7,T,034.4,M,005.5,N,010.2,K") + nmea("VWVHW,,T,,M,-1.5,N,,K"), [5.5, 1.5]),
        (nmea("GPVTG,,T,,M,0.0,N,0.0,K,N"), []),
        (nmea("GPVTG,,T,,M,,N,,K,A"), []),
        (b"UdPbC\0\\s:GP0001*5F\\" + nmea(RMC.format("A")), [22.4]),
        (nmea(RMC.format("A")).replace(b"022.4", b"002.4"), []),
    ],
)
def test_only_a_valid_sentence_gives_a_speed(data, knots):
    assert list(knots_in(data)) == knots


@given(st.sampled_from(["GPRMC", "GPVTG", "VWVHW"]), st.text(",,,,.-019AVNWEnaif", max_size=60))
def test_any_fields_give_a_real_speed_or_none(kind, fields):
    assert all(0 <= knots < float("inf") for knots in knots_in(nmea(f"{kind},{fields}")))


def hears(settings, send):
    with closing(ShipSpeed(settings)) as speed:
        assert speed.knots() is None
        for _ in range(600):
            send(nmea(RMC.format("A")) + nmea("VWVHW,,T,,M,0.1,N,,K"))
            time.sleep(0.05)
            if speed.knots() == 22.4:
                return True
    return False


def test_speed_is_heard_over_udp():
    with socket.socket(type=socket.SOCK_DGRAM) as gps:
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            address = probe.getsockname()
        assert hears(
            ShipSpeedSettings(udp="{}:{}".format(*address)), lambda d: gps.sendto(d, address)
        )


def test_speed_is_heard_over_a_serial_port():
    gps, ours = os.openpty()
    assert hears(ShipSpeedSettings(serial=os.ttyname(ours)), lambda data: os.write(gps, data))


@pytest.mark.parametrize(
    ("group", "message"),
    [
        ({"kinds": "fal", "switch": True}, "did you mean 'fall'"),
        ({"kinds": "fall", "switch": True, "cameras": "hal"}, "did you mean 'hall'"),
        ({"kinds": "fall", "above_knots": 1}, "needs a `ship_speed`"),
        ({"kinds": "fall"}, "give a `schedule`"),
    ],
)
def test_a_mistake_is_named(group, message):
    cameras = resolve([], {"hall": "rtsp://127.0.0.1:9/x"})
    with pytest.raises(UsageError, match=message):
        check_ready(validate(Config, {"arming": {"g": group}}, "f"), cameras, serving=True)

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from standwatch.pipelines import packets
from standwatch.pipelines.packets import Coding, PacketRing, weight

CODING = Coding(None)
DECODING_ORDER = [0, 4, 2, 1, 3, 8, 6, 5, 7, 9]  # of a second's frames


def fill(ring, seconds, size=1):
    for second in seconds:
        for frame in DECODING_ORDER:
            ring.add(second + frame / 10, bytes(size), frame == 0, CODING)


def everything(ring):
    return ring.cut(-np.inf, np.inf)


@given(st.lists(st.integers(0, 10**5), min_size=1, max_size=6))
def test_time_runs_on_across_jumps_and_b_frames_keep_their_places(seconds):
    ring = PacketRing(live=False)
    fill(ring, seconds)

    times = np.reshape([packet.t for packet in everything(ring)], (-1, 10))
    assert np.allclose(times - times[:, :1], np.divide(DECODING_ORDER, 10))
    assert (times[1:, 0] > times[:-1, -1]).all()


def test_a_live_camera_whose_stamps_leap_leaves_no_gap():
    ring = PacketRing(live=True)
    fill(ring, [0, 5000])

    assert len(everything(ring)) == 20 and everything(ring)[-1].t < 60


@pytest.mark.parametrize(("size", "kept"), [(100, 30), (500, 10), (1000, 0)])
def test_it_is_bounded_in_bytes_and_starts_at_a_key_frame(monkeypatch, size, kept):
    monkeypatch.setattr(packets, "MOST_BYTES", 10_000)
    ring = PacketRing(live=False)
    fill(ring, range(9), size)

    held = everything(ring)
    assert len(held) == kept and weight(held) <= 10_000
    assert [packet.key for packet in held] == [index % 10 == 0 for index in range(kept)]


def test_a_live_ring_that_nobody_reads_is_bounded_in_seconds():
    ring = PacketRing(live=True)
    fill(ring, range(300))

    assert everything(ring)[-1].t - everything(ring)[0].t == pytest.approx(120, abs=1)


def test_a_new_connection_waits_for_a_key_frame():
    ring = PacketRing(live=False)
    fill(ring, [0])
    ring.begin()
    ring.add(7, b"needs a frame that was missed", False, CODING)

    assert len(everything(ring)) == 10


def test_a_cut_keeps_its_start_when_the_ring_has_moved_on():
    ring = PacketRing(live=False)
    fill(ring, range(5))
    first = ring.cut(2.5, 8)
    fill(ring, range(5, 10))
    ring.forget(4.5)

    assert everything(ring)[0].t == pytest.approx(4)
    times = sorted(packet.t for packet in ring.cut(2.5, 8.05, first))
    assert times == pytest.approx(np.arange(20, 81) / 10)
